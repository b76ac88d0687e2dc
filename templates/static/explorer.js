// Shows the states that the build computed. It does no mathematics of its own.

const PLAY_STEP_MS = 140;

for (const explorer of document.querySelectorAll("[data-explorer]")) {
  const { options, pool, states } = window.explorers[explorer.dataset.explorer];
  const controls = [...explorer.querySelectorAll("[data-control]")];
  const layers = explorer.querySelectorAll("[data-layer]");

  function show() {
    let index = 0;
    controls.forEach((control, i) => {
      index = index * options[i].length + Number(control.value);
      const option = options[i][control.value];
      control.closest(".control").querySelector(".value").textContent = option;
      if (control.type === "range") control.ariaValueText = option;
    });
    for (const layer of layers) {
      const content = pool[states[index][layer.dataset.layer]];
      if (layer.tagName === "path") layer.setAttribute("d", content);
      else layer.textContent = content;
    }
  }

  controls.forEach((control, i) => {
    control.addEventListener("input", show);
    if (control.type !== "button") return;
    control.addEventListener("click", () => {
      control.value = (Number(control.value) + 1) % options[i].length;
      show();
    });
  });

  for (const button of explorer.querySelectorAll("[data-play]")) {
    const slider = button.closest(".control").querySelector("input");
    let timer = null;
    function toggle() {
      [button.textContent, button.dataset.otherLabel] = [button.dataset.otherLabel, button.textContent];
      timer = timer ? clearInterval(timer) : setInterval(step, PLAY_STEP_MS);
    }
    function step() {
      slider.value = slider.value === slider.max ? 0 : Number(slider.value) + 1;
      show();
      if (slider.value === slider.max) toggle();
    }
    button.addEventListener("click", toggle);
    slider.addEventListener("input", () => timer && toggle());
  }

  explorer.classList.add("live");
  show();
}
