// printer.py calls this function in each page. It waits until the page can be printed, and tells what that lacks.
async function waitForPage(pictureSeconds, chartSeconds, waitsForLoad) {
  const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  const event = (name) => new Promise((resolve) => addEventListener(name, resolve));
  const all = (selector) => [...document.querySelectorAll(selector)];
  const missingPictures = [];

  /** A picture on the web may never arrive. After a while, its text alternative takes its place. */
  async function waitForPicture(picture) {
    picture.loading = "eager";
    const settled = new Promise((resolve) => (picture.onload = picture.onerror = resolve));
    if (!picture.complete) await Promise.race([settled, pause(pictureSeconds)]);
    if (picture.naturalWidth) return;
    missingPictures.push(picture.src);
    const text = `[${picture.alt || picture.src}]`;
    picture.src = "data:,"; // or the page would still wait for it
    picture.replaceWith(text);
  }

  if (document.readyState === "loading") await event("DOMContentLoaded");
  await pause(0); // for the page's own listeners, which may come after ours
  const webPictures = all("img[src]:not([src^='data:'])");
  await Promise.all([
    Promise.allSettled([...document.fonts].map((font) => font.load())),
    Promise.race([Promise.all([window.chartsDrawn, window.framesSized]), pause(chartSeconds)]),
    ...webPictures.map(waitForPicture),
  ]);
  if (waitsForLoad && document.readyState !== "complete") await event("load");

  const notes = all(".unprinted, .plotly:not(:has(img, .unprinted))");
  return {
    missingPictures,
    unprinted: notes.map((note) => note.dataset.failure ?? note.textContent),
    isInert: !webPictures.length && !document.querySelector("iframe, .plotly") && !performance.getEntriesByType("resource").length,
  };
}
