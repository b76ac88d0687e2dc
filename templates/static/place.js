// Takes the reader to the right paragraph: the one that a search found, or the one that they
// were reading in another language. Both come in the address's query.
{
  const HEADING = "h1, h2, h3, h4, h5, h6";
  const PASSAGE = `${HEADING}, p, li, tr, pre, dd, dt, svg, summary, div`;
  // Translations have the same sections and exhibits, though not always the same paragraphs.
  const LANDMARK = `:is(${HEADING}, figure)[id]`;

  const main = document.querySelector("main");
  const controls = [...main.querySelectorAll("[data-control]")];
  const folds = [...main.querySelectorAll("details")];
  // Side by side, each fold of the text has a twin in the other column, and the two share a number.
  const foldsByColumn = [":last-child", ":first-child"].map((other) =>
    folds.filter((fold) => !fold.closest(`main .pair > div${other}`)),
  );
  const box = (element) => element.getBoundingClientRect();
  const readingLine = () => innerHeight / 3;

  /** The text's blocks, in runs that each start at a landmark. */
  function runs(column = ":first-child") {
    const found = [[]];
    for (const block of main.querySelectorAll(`main > :not(div.pair), main > div.pair > ${column} > *`)) {
      if (block.matches(LANDMARK)) found.push([]);
      if (block.getClientRects().length) found.at(-1).push(block);
    }
    return found;
  }

  /** Where the languages of a side-by-side page are stacked, the second may be the one in view. */
  function columnInView() {
    const spansLine = (column) => box(column).top <= readingLine() && readingLine() < box(column).bottom;
    return [...main.querySelectorAll("main > div.pair > *")].find(spansLine)?.lang ? ":last-child" : ":first-child";
  }

  /** The run being read and how far through it: 3.5 is the middle of the fourth. */
  function position() {
    const isReached = (block) => box(block).top <= readingLine();
    const all = runs(columnInView());
    const run = all.findLast((blocks) => blocks.some(isReached));
    if (!run) return 0;
    const block = run.findLast(isReached);
    const within = Math.min((readingLine() - box(block).top) / (box(block).height || 1), 0.99);
    return all.indexOf(run) + (run.indexOf(block) + within) / run.length;
  }

  function scrollToPosition(at) {
    const run = runs()[Math.floor(at)] ?? [];
    const through = (at % 1) * run.length;
    const block = run[Math.floor(through)];
    if (block) scrollBy(0, box(block).top + (through % 1) * box(block).height - readingLine());
  }

  function keepPlace(link) {
    const query = new URLSearchParams(location.search);
    if (scrollY) {
      const at = position();
      query.set("at", at.toFixed(5));
      link.hash = runs()[Math.floor(at)][0]?.id ?? "";
    } else link.hash = "";
    for (const control of controls) query.append("set", control.value);
    foldsByColumn[0].forEach((_, i) => foldsByColumn.some((column) => column[i]?.open) && query.append("open", i));
    link.search = query;
  }

  function restoreSettings(query) {
    query.getAll("set").forEach((value, i) => {
      if (!controls[i] || controls[i].value === value) return;
      controls[i].value = value;
      controls[i].dispatchEvent(new Event("input", { bubbles: true }));
    });
    for (const i of query.getAll("open")) foldsByColumn.forEach((column) => column[i]?.setAttribute("open", ""));
  }

  /** Every place where the text has one of these words, even across its tags. */
  function rangesOf(words) {
    const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
    const nodes = [];
    let text = "";
    while (walker.nextNode()) {
      const node = walker.currentNode;
      const cell = node.parentElement.closest(`${PASSAGE}, th, td, text`);
      if (cell !== nodes.at(-1)?.cell) text += "\0"; // no word runs on from one to the next
      nodes.push({ node, cell, start: text.length });
      text += node.data;
    }
    const point = (at) => {
      const { node, start } = nodes.findLast(({ start }) => start <= at);
      return [node, at - start];
    };
    return words.flatMap((word) => {
      const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+").replaceAll("'", "['’]");
      const whole = escaped.replace(/^(?=\w)/, "\\b").replace(/\w$/, "$&s?\\b");
      return [...text.matchAll(new RegExp(whole, "gi"))].map(({ 0: found, index }) => {
        const range = new Range();
        const [node, offset] = point(index + found.length - 1);
        range.setStart(...point(index));
        range.setEnd(node, offset + 1);
        return { word, range, passage: range.startContainer.parentElement.closest(PASSAGE) };
      });
    });
  }

  /** A heading and its text, without the exhibits, which the search finds by themselves. */
  function sectionFrom(heading) {
    const blocks = [heading];
    for (let next = heading.nextElementSibling; next && !next.matches(HEADING); next = next.nextElementSibling) {
      if (!next.matches(LANDMARK)) blocks.push(next);
    }
    return blocks;
  }

  /** Mark the words, and return a match in the passage of this section that has most of them. */
  function mark(words) {
    const found = rangesOf(words);
    CSS.highlights?.set("found", new Highlight(...found.map(({ range }) => range)));

    const target = document.getElementById(decodeURIComponent(location.hash.slice(1))) ?? main.firstElementChild;
    const blocks = target.matches("figure, tr") ? [target] : sectionFrom(target);

    const inside = found.filter(({ passage }) => blocks.some((block) => block.contains(passage)));
    const wordsIn = new Map(inside.map(({ passage }) => [passage, new Set()]));
    for (const { passage, word } of inside) if (!passage.matches(HEADING)) wordsIn.get(passage).add(word);
    const worth = ({ passage }) => [...wordsIn.get(passage)].join("").length;
    return inside.reduce((best, match) => (worth(match) > worth(best) ? match : best), inside[0]);
  }

  /** Show the passage or exhibit from its start, unless that leaves the match out of view. */
  function reveal({ range, passage }) {
    for (const fold of folds) fold.open ||= fold.contains(passage);
    const scroller = range.startContainer.parentElement.closest(".scrolls");
    if (scroller) scroller.scrollLeft += Math.max(0, box(range).right - box(scroller).right + 48);
    const { top, bottom } = box(box(range).height ? range : passage);
    const start = box(passage.closest("figure") ?? passage).top;
    scrollBy(0, bottom - start < 0.7 * innerHeight ? start - innerHeight / 6 : top - readingLine());
  }

  /** Scroll now, and again once the fonts have moved the text, unless the reader has taken over. */
  function settle(scroll) {
    let untouched = true;
    for (const type of ["wheel", "keydown", "pointerdown"]) addEventListener(type, () => (untouched = false));
    scroll();
    addEventListener("load", () => document.fonts.ready.then(() => untouched && scroll()));
  }

  function arrive() {
    const url = new URL(location);
    const query = new URLSearchParams(url.search);
    restoreSettings(query);
    const match = query.has("mark") && mark(query.getAll("mark").filter(Boolean));
    if (match) settle(() => reveal(match));
    if (query.has("at")) settle(() => scrollToPosition(Number(query.get("at"))));
    // Or a reload would bring the reader back here, wherever they had read to.
    for (const name of ["at", "set", "open", "mark"]) url.searchParams.delete(name);
    if (url.href !== location.href) history.replaceState(history.state, "", url);
  }

  for (const link of document.querySelectorAll("[data-same-place]")) {
    link.addEventListener("click", () => keepPlace(link));
  }
  addEventListener("DOMContentLoaded", arrive); // after the explorers have started
}
