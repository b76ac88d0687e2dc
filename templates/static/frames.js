// Makes each sandboxed output as tall as its content, which only the frame itself can measure.

addEventListener("DOMContentLoaded", () => {
  const TALLEST = 3000; // content that always outgrows its frame must stop somewhere
  const LONGEST_WAIT_MS = 10_000;

  /** Resolves when the frame has loaded and answered. It goes on following the content after that. */
  function fit(frame) {
    const ask = () => frame.contentWindow.postMessage("height", "*");
    frame.addEventListener("load", ask);
    ask();
    return new Promise((resolve) => {
      setTimeout(resolve, LONGEST_WAIT_MS);
      addEventListener("message", ({ source, data }) => {
        if (source !== frame.contentWindow || !(data?.height > 0)) return;
        frame.style.height = `${Math.min(Math.ceil(data.height), TALLEST)}px`;
        if (data.isAnswer) resolve();
      });
    });
  }

  // `fitbook pdf` waits for this. A page of several chapters runs this script for each.
  window.framesSized ??= Promise.all([...document.querySelectorAll("iframe.framed")].map(fit));
});
