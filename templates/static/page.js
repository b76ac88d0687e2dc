// What every page does. It loads before the first paint, so the colour scheme never flashes.

const root = document.documentElement;
root.classList.add("scripted");

function rememberedScheme(chosen) {
  try {
    if (chosen) localStorage.setItem("fitbook-scheme", chosen);
    return localStorage.getItem("fitbook-scheme");
  } catch {
    return chosen; // the browser's privacy settings forbid storage
  }
}

function useScheme(scheme) {
  if (scheme) root.dataset.scheme = scheme;
}

function switchScheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  useScheme(rememberedScheme((root.dataset.scheme ?? system) === "dark" ? "light" : "dark"));
}

/** The last of these headings that the reader has reached. */
function reached(selector) {
  const headings = [...document.querySelectorAll(selector)];
  return headings.findLast((heading) => heading.getBoundingClientRect().top < innerHeight / 4);
}

/** The anchor in the address while it is in view, or else the section being read. */
function currentPlace() {
  const target = document.querySelector(":target");
  const top = target?.getBoundingClientRect().top;
  const place = top >= 0 && top < innerHeight ? target : reached("main :is(h2, h3)[id]:not([id*='.'])");
  return place?.id ?? "";
}

function markOutline() {
  const section = reached("main h2[id]:not([id*='.'])");
  for (const link of document.querySelectorAll(".outline a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${section?.id}` ? "location" : null;
  }
}

/** Scroll the list of chapters to this one, with room below for its outline. */
function revealChapter() {
  const link = document.querySelector("#contents [aria-current='page']");
  const list = link?.closest(".chapters");
  if (list) list.scrollTop = link.offsetTop - list.clientHeight / 2;
}

function offerReadersLanguage(doors) {
  const wanted = navigator.languages.map((tag) => new Intl.Locale(tag).maximize());
  const door = wanted
    .flatMap(({ language, script }) => [`${language}-${script}`, language])
    .map((code) => doors.querySelector(`[lang|="${code}"]`))
    .find(Boolean);
  door?.classList.add("preferred");
  if (door) doors.prepend(door);
}

/** Only a box that really scrolls needs a stop for the keyboard. */
function focusIfScrolling(boxes) {
  const scrolling = boxes.map((box) => box.scrollWidth > box.clientWidth);
  boxes.forEach((box, i) => (scrolling[i] ? (box.tabIndex = 0) : box.removeAttribute("tabindex")));
}

useScheme(rememberedScheme());

addEventListener("DOMContentLoaded", () => {
  document.querySelector(".scheme")?.addEventListener("click", switchScheme);
  document.querySelector(".print")?.addEventListener("click", () => print());
  document.querySelectorAll(".doors").forEach(offerReadersLanguage);
  for (const link of document.querySelectorAll("[data-same-place]")) {
    link.addEventListener("click", () => {
      link.hash = currentPlace();
      link.search = location.search;
    });
  }
  const contents = document.querySelector("#contents");
  contents?.addEventListener("click", (event) => event.target.closest("a") && contents.togglePopover(false));
  contents?.addEventListener("toggle", revealChapter);
  revealChapter();
  addEventListener("scroll", markOutline, { passive: true });

  const boxes = [...document.querySelectorAll(".scrolls")];
  new ResizeObserver(() => focusIfScrolling(boxes)).observe(document.body);
  document.fonts.ready.then(() => focusIfScrolling(boxes));
});
