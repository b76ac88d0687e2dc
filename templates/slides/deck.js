// Moves among the pages that pages.js makes: by key, swipe, button and address.

const SLIDE = { width: 960, height: 540 }; // as in deck.css
const NARROW = 640; // an upright window of less than this is filled, and not given a scaled slide
const SWIPE = 50;

const html = document.documentElement;
const deck = document.querySelector(".deck");
const remote = document.querySelector(".remote");
const sections = [...deck.children];
const pages = []; // for each section
let here = { section: 0, page: 0, step: 0 }; // `step` counts the pauses on this page that are past
let notesWindow = null;

const titleOf = (section) => flowOf(section).querySelector(".opening h1, .flow > :is(h1, h2, h3, h4, h5, h6):first-child");
const nameOf = (index) => titleOf(sections[index])?.id || `slide:${index + 1}`;
/** Whether a comes after b. */
const follows = (a, b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_PRECEDING;

/** Put a section on display, and divide it anew, as its charts and frames may have changed. */
function display(index, isOnPaper = false) {
  sections.forEach((section, i) => section.classList.toggle("current", i === index));
  pages[index] = paginate(sections[index], isOnPaper);
}

/** The pauses that come between this page's pieces. */
function pausesOn(section, page) {
  const pieces = pages[section][page];
  const all = [...sections[section].querySelectorAll(".pause")];
  return all.filter((pause) => pieces.length && follows(pause, pieces[0]) && follows(pieces.at(-1), pause));
}

/** A page or a step of Infinity means the last. */
function go(section, page = 0, step = 0) {
  if (!sections[section]) return;
  if (!sections[section].matches(".current")) display(section);
  page = Math.min(page, pages[section].length - 1);
  const pauses = pausesOn(section, page);
  here = { section, page, step: Math.min(step, pauses.length) };
  deck.querySelector(".waiting")?.classList.remove("waiting");
  pauses[here.step]?.classList.add("waiting");
  showPage(sections[section], pages[section], page);
  // What is still too large scrolls, and the keyboard must be able to reach it.
  const { scrollHeight, clientHeight, scrollWidth, clientWidth } = sections[section];
  sections[section].tabIndex = scrollHeight > clientHeight + 1 || scrollWidth > clientWidth + 1 ? 0 : -1;
  sections[section].scrollTo(0, 0);
  fitWideThings();

  const number = pages.slice(0, section).flat().length + page + 1;
  remote.querySelector("output").textContent = `${number} / ${pages.flat().length}`;
  showNotes();
  history.replaceState(null, "", `#${encodeURI(nameOf(section))}${page ? `/${page + 1}` : ""}`);
}

function forward() {
  const { section, page, step } = here;
  if (step < pausesOn(section, page).length) go(section, page, step + 1);
  else if (page + 1 < pages[section].length) go(section, page + 1);
  else go(section + 1);
}

function back() {
  const { section, page, step } = here;
  if (step) go(section, page, step - 1);
  else if (page) go(section, page - 1, Infinity);
  else go(section - 1, Infinity, Infinity);
}

/** Go to the first page that shows the element. */
function goTo(element, step = Infinity) {
  const section = sections.findIndex((each) => each.contains(element));
  display(section);
  const isThere = (piece) => piece.contains(element) || follows(piece, element);
  const page = pages[section].findIndex((pieces) => pieces.some(isThere));
  go(section, page < 0 ? Infinity : page, element === titleOf(sections[section]) ? 0 : step);
}

/** The address names a section and perhaps a later page, as in #results/2, or anything with an id. */
function followAddress(hash) {
  const [, name, page] = decodeURIComponent(hash).match(/^#?(.*?)(?:\/([1-9]\d*))?$/s);
  const section = sections.findIndex((_, index) => nameOf(index) === name);
  const target = document.getElementById(name);
  if (section >= 0) go(section, (page ?? 1) - 1);
  else if (deck.contains(target)) {
    for (let fold = target; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    goTo(target);
  } else go(here.section, here.page);
}

/** What to keep in view when the section is divided anew. */
function startOfPage() {
  return pages[here.section]?.[here.page]?.[0] ?? flowOf(sections[here.section]);
}

function layOut(isEverySection = true) {
  const start = startOfPage();
  const wasNarrow = isNarrow();
  html.classList.toggle("narrow", innerWidth < NARROW && innerWidth < innerHeight);
  html.style.setProperty("--scale", Math.min(innerWidth / SLIDE.width, innerHeight / SLIDE.height));
  // A slide that is only scaled breaks where it did.
  if (isEverySection || wasNarrow || isNarrow()) sections.forEach((_, index) => display(index));
  goTo(start, here.step);
}

/** The notes have a window of their own, which can stay off the projector. */
function openNotes() {
  notesWindow = open("", "notes", "width=560,height=420");
  notesWindow?.document.head.replaceChildren(...[...document.querySelectorAll("title, style")].map((each) => each.cloneNode(true)));
  notesWindow?.addEventListener("keydown", onKey);
  showNotes();
}

function showNotes() {
  if (!notesWindow || notesWindow.closed) return;
  const { documentElement, body } = notesWindow.document;
  Object.assign(documentElement, { lang: html.lang, className: "speaker" });
  body.innerHTML = sections[here.section].querySelector(".notes")?.innerHTML ?? "";
  body.prepend(remote.querySelector("output").cloneNode(true));
}

function switchFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else html.requestFullscreen?.();
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const clicker = { PageDown: forward, PageUp: back };
  const arrows = { ArrowRight: forward, ArrowLeft: back, ArrowDown: forward, ArrowUp: back, Home: () => go(0), End: () => go(sections.length - 1, Infinity, Infinity) };
  const letters = { f: switchFullScreen, n: () => deck.querySelector(".notes") && openNotes() };
  // A control keeps the keys that work it.
  const isIn = (selector) => event.target.closest(selector);
  const keys = {
    ...clicker,
    ...(!isIn("input, select, audio, video, #sections, .scrolls[tabindex]") && !event.target.matches(".slide[tabindex='0']") && arrows),
    ...(!isIn("select") && letters),
    ...(!isIn("button, summary, select, audio, video") && { " ": event.shiftKey ? back : forward }),
  };
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

function listenForSwipes() {
  let start = null;
  addEventListener("touchstart", ({ touches, target }) => {
    const isTaken = touches.length > 1 || visualViewport.scale > 1.05 || target.closest("input, audio, video, .more-left, .more-right");
    start = isTaken ? null : touches[0];
  });
  addEventListener("touchend", ({ changedTouches: [end] }) => {
    const [across, down] = [end.clientX - start?.clientX, end.clientY - start?.clientY];
    if (Math.abs(across) > Math.max(SWIPE, 2 * Math.abs(down))) (across < 0 ? forward : back)();
  });
}

function listSections() {
  const list = document.querySelector("#sections");
  for (const title of sections.map(titleOf).filter((title) => title?.id)) {
    const link = { href: `#${encodeURI(title.id)}`, className: title.localName, textContent: title.textContent };
    list.append(Object.assign(document.createElement("a"), link));
  }
  list.addEventListener("click", () => list.hidePopover());
}

function present() {
  remote.querySelector(".back").onclick = back;
  remote.querySelector(".forward").onclick = forward;
  Object.assign(remote.querySelector(".full-screen"), { onclick: switchFullScreen, hidden: !document.fullscreenEnabled });
  Object.assign(remote.querySelector(".open-notes"), { onclick: openNotes, hidden: !deck.querySelector(".notes") });
  // After a click, the keys should turn the page, and not press the same thing again.
  addEventListener("click", ({ target, detail }) => detail && target.closest("button, summary, input")?.blur());
  addEventListener("keydown", onKey);
  listenForSwipes();
  listSections();

  const { hash } = location;
  layOut();
  addEventListener("hashchange", () => followAddress(location.hash));
  addEventListener("resize", () => isOnScreen() && layOut(false));

  function onChange(element, kept = startOfPage()) {
    if (isOnScreen() && sections[here.section].contains(element)) goTo(kept, here.step);
  }
  deck.addEventListener("toggle", ({ target }) => onChange(target, target.offsetHeight ? target : undefined), true);
  deck.addEventListener("load", ({ target }) => target.matches("img") && onChange(target), true);
  const whenSized = new MutationObserver(([{ target }]) => onChange(target));
  for (const frame of deck.querySelectorAll(".framed")) whenSized.observe(frame, { attributeFilter: ["style"] });
  followAddress(hash);
}

const isForPaper = deck.matches(".for-paper");
const isOnScreen = () => !html.classList.contains("on-paper");
html.classList.add("presenting");
html.classList.toggle("on-paper", isForPaper);
addEventListener("beforeprint", layOutPaper);
// Measure once the fonts are in, and after the scripts that give charts and sliders their size.
if (!isForPaper) addEventListener("DOMContentLoaded", () => Promise.allSettled([...document.fonts].map((font) => font.load())).then(present));
