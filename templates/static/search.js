// Finds the sections that hold every word. Matching substrings needs no Chinese word splitting.

const MAX_HITS = 50;
const CONTEXT = 60;

const form = document.querySelector("[role=search]");
const count = document.querySelector("[data-found]");
const folded = (text) => text.normalize("NFKC").toLowerCase();

const sections = window.searchIndex.flatMap(([slug, title, passages]) =>
  passages.map(([anchor, heading, text]) => ({
    address: `${slug}.html${anchor && "#"}${anchor}`,
    name: heading ? `${title} › ${heading}` : title,
    heading: folded(heading || title),
    text,
    all: folded(`${heading || title} ${text}`),
  })),
);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function hit(section, words) {
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  const start = Math.max(0, section.text.search(pattern) - CONTEXT);
  const end = start + 3 * CONTEXT;
  const excerpt = (start ? "…" : "") + section.text.slice(start, end) + (end < section.text.length ? "…" : "");
  const marked = excerpt.split(pattern).map((piece, i) => (i % 2 ? element("mark", {}, piece) : piece));
  return element("li", {}, element("a", { href: section.address }, section.name), element("p", {}, ...marked));
}

function search() {
  const words = folded(form.q.value).split(/\s+/).filter(Boolean);
  const score = ({ heading, all }) =>
    words.reduce((sum, word) => sum + 10 * heading.includes(word) + all.split(word).length, 0);
  const found = sections
    .filter((section) => words.length && words.every((word) => section.all.includes(word)))
    .map((section) => [score(section), section])
    .sort(([a], [b]) => b - a);
  count.textContent = words.length ? count.dataset.found.replace("#", found.length) : "";
  document.querySelector(".hits").replaceChildren(...found.slice(0, MAX_HITS).map(([, s]) => hit(s, words)));
}

form.q.value = new URLSearchParams(location.search).get("q") ?? "";
form.addEventListener("input", search);
form.addEventListener("change", () => history.replaceState(null, "", `?${new URLSearchParams({ q: form.q.value })}`));
form.addEventListener("submit", (event) => event.preventDefault());
search();
