// `fitbook serve` adds this to each page. It is never part of the published site.
{
  const POLL_MS = 100;
  const { state, version } = document.currentScript.dataset;

  /** A function that shows a text over the page, or nothing if the text is empty. */
  function notice(role, style) {
    const box = Object.assign(document.createElement("pre"), { role, lang: "en" });
    box.style = `position: fixed; z-index: 99; width: auto; margin: 0; white-space: pre-wrap; color: #fff; ${style}`;
    return (text) => {
      if (box.textContent !== text) box.textContent = text;
      if (!text) box.remove();
      else if (!box.isConnected) document.body.append(box);
    };
  }
  const showError = notice(
    "alert",
    "inset: auto 0 0; max-height: 50vh; overflow: auto; padding: 1.2rem; font-size: 1rem; background: #8c1d2a",
  );
  const showProgress = notice(
    "timer", // unlike a status, it is not read aloud at every change
    "inset: 4rem 1rem auto auto; padding: 0.3em 0.9em; font: 0.8125rem system-ui; background: #4b515c; border-radius: 1em",
  );

  const draft = Object.assign(document.createElement("aside"), { lang: "en", ariaLabel: "Preview" });
  const rerun = Object.assign(document.createElement("button"), { textContent: "Run from the top" });
  draft.style = `position: fixed; z-index: 98; inset: auto 1rem 1rem auto; max-width: calc(100vw - 2rem);
    padding: 0.4em 0.9em; font: 0.8125rem/2 system-ui; color: #fff; background: #4b515c; border-radius: 0.6em`;
  rerun.style = "font: inherit; color: inherit; background: none; border: 0; padding: 0; text-decoration: underline; cursor: pointer";
  rerun.onclick = () => fetch(`${state}?${version}`, { method: "POST" });

  function showDrafts(drafts) {
    if (!drafts.length || draft.isConnected) return;
    draft.append(`Preview only: ${drafts.join("; ")}. `, rerun);
    document.body.append(draft);
  }

  // A fold or a control is known by its exhibit and its words, which most edits spare.
  const KEPT = `fitbook-preview ${location.pathname}`;
  function named(selector, wordsOf) {
    const counts = {};
    return [...document.querySelectorAll(selector)].map((element) => {
      const name = wordsOf(element);
      return [`${name} ${(counts[name] = (counts[name] ?? 0) + 1)}`, element];
    });
  }
  const folds = () => named("details", (fold) => `${fold.closest("[id]")?.id} ${fold.querySelector("summary")?.textContent}`);
  const controls = () => named("[data-control]", (control) => control.closest("[data-explorer]").dataset.explorer);

  function reload() {
    const kept = [...folds().map(([name, fold]) => [name, fold.open]), ...controls().map(([name, control]) => [name, control.value])];
    sessionStorage.setItem(KEPT, JSON.stringify(Object.fromEntries(kept)));
    location.reload();
  }

  addEventListener("DOMContentLoaded", () => {
    const kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "{}");
    sessionStorage.removeItem(KEPT);
    for (const [name, fold] of folds()) fold.open = kept[name] ?? fold.open;
    for (const [name, control] of controls()) {
      if (!(name in kept) || kept[name] === control.value) continue;
      if (kept[name] >= (control.dataset.options ?? control.children.length) && control.type !== "range") continue; // no longer an option
      control.value = kept[name];
      control.dispatchEvent(new Event("input"));
    }
  });

  async function poll() {
    try {
      const now = await (await fetch(state)).json();
      if (now.version !== version) return reload();
      showError(now.error);
      showProgress(now.progress);
      showDrafts(now.drafts);
      setTimeout(poll, POLL_MS);
    } catch {
      setTimeout(poll, 10 * POLL_MS); // the server is stopped or restarting
    }
  }
  poll();
}
