// Paper can't scroll. Before the browser prints, this fits in what is too wide, keeps short things
// together, and marks what the printout lacks. It undoes all that afterwards. It needs paper.js.
{
  const PIXELS_PER_POINT = 4 / 3;
  const SMALLEST = 7.02 * PIXELS_PER_POINT; // a hair over 7 pt, as the browser rounds down
  const SHORT_BLOCK = 0.25; // of a page's height: a listing or a table that is never divided,
  const SHORT_CELL = 1 / 3; // and a cell that stays with its outputs
  const PICTURE = "svg, img, iframe";
  const CUT_BY_THE_RUN = /^\[… of [\d,]+ bytes, the middle is left out …\]$/m;

  const root = document.documentElement;
  const undoings = [];
  const all = (selector, within = document.querySelector("main")) => [...within.querySelectorAll(selector)];
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const fontSize = (element) => parseFloat(getComputedStyle(element).fontSize);
  const isShown = (element) => element.getClientRects().length > 0;

  function restyle(element, styles) {
    const before = element.style.cssText;
    undoings.push(() => (element.style.cssText = before));
    Object.assign(element.style, styles);
  }

  function insertBefore(element, ...pieces) {
    element.before(...pieces);
    undoings.push(() => pieces.forEach((piece) => piece.remove()));
  }

  function substitute(element, pieces) {
    insertBefore(element, ...pieces);
    restyle(element, { display: "none" });
  }

  const mark = (element, kind) => insertBefore(element, shortfallMark(kind));

  /** The width that it may take: that of the narrowest block round it. */
  function roomFor(element) {
    let room = Infinity;
    for (let box = element.parentElement; box; box = box.parentElement) {
      const { paddingLeft, paddingRight, columnSpan } = getComputedStyle(box);
      if (box.clientWidth) room = Math.min(room, box.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight));
      if (columnSpan === "all" || box.matches(".column")) break;
    }
    return room;
  }

  /** On a page of two columns, let these take both. */
  function widen(elements) {
    if (!document.querySelector(".two-columns")) return;
    for (const element of elements) restyle(element.closest(".column > *"), { columnSpan: "all" });
  }

  // Tables

  function fitTables() {
    const measured = (table) => ({ table, width: table.offsetWidth, room: roomFor(table), size: fontSize(table) });
    const isTooWide = ({ width, room }) => width > room + 1;
    const tooWide = () => all("table:not(table *)").filter(isShown).map(measured).filter(isTooWide);
    widen(tooWide().map(({ table }) => table));
    for (const { table, width, room, size } of tooWide()) {
      const smaller = (0.98 * size * room) / width;
      if (smaller >= SMALLEST) restyle(table, { fontSize: `${smaller}px` });
      if (table.offsetWidth > room + 1) substitute(table, tableInBlocks(table, room));
    }
  }

  // Printed text

  const WIDE_CHARACTER = /[\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;
  const RULE = /^[\s\-=+|:_\u2500-\u257f]*$/;
  const BETWEEN_COLUMNS = /[ |\u2500-\u257f]/;
  const ruler = create("canvas").getContext("2d");
  const lengthOf = (line) => line.length + (line.match(WIDE_CHARACTER)?.length ?? 0);

  /** The lines in groups of neighbours that have the same key. */
  function runsOf(lines, keyOf) {
    const runs = [];
    for (const line of lines) {
      const run = runs.at(-1);
      if (run && keyOf(run[0]) === keyOf(line)) run.push(line);
      else runs.push([line]);
    }
    return runs;
  }

  /** Aligned lines as blocks of columns, each with the rows' names, or null if they are no table. */
  function linesInBlocks(lines, room) {
    const rows = lines.filter((line) => !RULE.test(line));
    const words = (row) => row.replace(/\P{L}|(?<=\d)e/gu, ""); // its letters, but for the e of 1e-3
    if (rows.length < 2) return null;
    const isLog = words(rows[0]) && words(rows[0]) === words(rows.at(-1));
    if (isLog) return null;

    const length = Math.max(...lines.map((line) => line.length));
    // For each position in a line, how many rows have something there.
    const filled = Array.from({ length }, (_, x) => rows.filter((row) => !BETWEEN_COLUMNS.test(row[x] ?? " ")).length);
    const gaps = [...filled.keys()].filter((x) => !filled[x]);
    const afterNames = gaps.find((x) => filled[x - 1] && filled[x + 1] < 2);
    const names = afterNames <= room / 2 ? afterNames : 0;
    const block = (start, end) => lines.map((line) => line.slice(0, names) + line.slice(start, end));
    const widthOf = (start, end) => Math.max(...block(start, end).map(lengthOf));

    // A heading may have spaces, so a column ends only where most rows do. Some tables align left.
    for (const side of [-1, 1]) {
      const edges = gaps.filter((x) => x > names && filled[x + side] > rows.length / 2);
      const blocks = blocksOf([names, ...edges, length], widthOf, room);
      if (blocks.every((range) => widthOf(...range) <= room)) return blocks.map((range) => block(...range));
    }
    return null;
  }

  /** The lines as <pre>s. Tables among them continue in blocks, and any other long line wraps. */
  function withBlocks(lines, room) {
    const pre = (some, className = "") => create("pre", { textContent: `${some.join("\n")}\n`, className });
    const inBlocks = (run) => (lengthOf(run[0]) > room ? linesInBlocks(run, room)?.map((block) => pre(block, "block")) : pre(run));
    // Two frames in a row differ in their lines' length.
    const byLength = (run) => runsOf(run, (line) => line.length).flatMap((part) => inBlocks(part) ?? pre(part));
    return runsOf(lines, (line) => lengthOf(line) > room).flatMap((run) => inBlocks(run) ?? byLength(run));
  }

  /** `full` is the size at which one character would fill the line. */
  function measureText(pre) {
    const { fontFamily, paddingLeft, paddingRight } = getComputedStyle(pre);
    ruler.font = `100px ${fontFamily}`;
    const width = roomFor(pre) - parseFloat(paddingLeft) - parseFloat(paddingRight) - 2;
    const lines = pre.textContent.split("\n");
    const longest = lines.reduce((most, line) => Math.max(most, lengthOf(line)), 0);
    return { pre, lines, longest, size: fontSize(pre), full: (100 * width) / ruler.measureText("0").width };
  }

  /** Pages of short lines, such as a training log, are set side by side. */
  function packLogs(pageHeight) {
    const countFor = (pre) => {
      const { longest, size, full } = measureText(pre);
      return Math.floor(full / size / (longest + 1));
    };
    const logs = all(".column:not(.two-columns *) .printed").filter((box) => box.offsetHeight > pageHeight);
    const counts = logs.map((box) => Math.min(3, ...all("pre", box).filter(isShown).map(countFor)));
    for (const [i, box] of logs.entries()) if (counts[i] > 1) restyle(box, { columnCount: counts[i] });
  }

  function fitPrintedText() {
    const isTooWide = ({ longest, size, full }) => longest * size > full;
    const tooWide = () => all("pre:not(.code pre:has(span))").filter(isShown).map(measureText).filter(isTooWide);
    const needsRoom = ({ lines, longest, full }) => lines.length > 1 && longest * SMALLEST > full;
    widen(tooWide().filter(needsRoom).map(({ pre }) => pre));
    for (const { pre, lines, longest, size, full } of tooWide()) {
      if (full / longest >= SMALLEST) {
        restyle(pre, { fontSize: `${full / longest}px` });
        continue;
      }
      const pieces = withBlocks(lines, Math.floor(full / size));
      if (pieces.some((piece) => piece.matches(".block"))) substitute(pre, pieces);
    }
  }

  // Figures and formulas

  /** The size on paper of a figure's smallest label. */
  function smallestIn(figure) {
    const scale = figure.getBoundingClientRect().width / figure.viewBox.baseVal.width;
    const scaleOf = (element) => {
      const { a, b } = element.getScreenCTM();
      return Math.hypot(a, b);
    };
    const sizes = all("text", figure).map((text) => fontSize(text) * scaleOf(text));
    return (scale / scaleOf(figure)) * sizes.reduce((least, size) => Math.min(least, size), Infinity);
  }

  function fitFigures(pageHeight) {
    const tooSmall = () => all(".drawing, .panel").filter((figure) => isShown(figure) && smallestIn(figure) < 0.99 * SMALLEST);
    const grownWidth = (figure) => {
      const { width, height } = figure.getBoundingClientRect();
      return width * Math.min(SMALLEST / smallestIn(figure), (0.9 * pageHeight) / height);
    };
    const widths = new Map();
    for (const figure of tooSmall()) {
      const width = grownWidth(figure);
      const sameSized = figure.matches(".panels > .panel") ? figure.parentElement.children : [figure];
      for (const each of sameSized) widths.set(each, Math.max(width, widths.get(each) ?? 0));
    }
    for (const [figure, width] of widths) restyle(figure, { zoom: 1, width: `${width}px`, maxWidth: "100%" });
    widen(tooSmall());
    for (const figure of tooSmall()) mark(figure, "small-figure");
  }

  function fitFormulas() {
    const shareOf = (math) => roomFor(math) / Math.max(math.scrollWidth, math.getBoundingClientRect().width);
    const measured = (math) => ({ math, share: shareOf(math), size: fontSize(math) });
    const tooWide = () => all("math").map(measured).filter(({ share }) => share < 0.995);
    widen(tooWide().filter(({ share, size }) => share * size < SMALLEST).map(({ math }) => math));
    for (const { math, share, size } of tooWide()) {
      restyle(math, { fontSize: `${0.98 * share * size}px` });
      if (0.98 * share * size < SMALLEST) mark(math, "small-formula");
    }
  }

  /** Whatever still sticks out, such as HTML of a fixed width, would be cut off at the margin. */
  function shrinkTheRest() {
    const measured = (block) => ({ block, share: block.clientWidth / block.scrollWidth });
    const tooWide = () => all(".column > *").map(measured).filter(({ share }) => share < 0.99);
    widen(tooWide().map(({ block }) => block));
    for (const { block, share } of tooWide()) {
      restyle(block, { zoom: 0.99 * share });
      mark(block, "shrunk");
    }
  }

  // The pages

  function keepTogether(pageHeight) {
    const upTo = (share, selector) => all(selector).filter((block) => block.offsetHeight <= share * pageHeight);
    const short = [...upTo(SHORT_BLOCK, ".code, .printed, .is-code, .block, table"), ...upTo(SHORT_CELL, ".is-cell, .is-output")];
    for (const block of short) restyle(block, { breakInside: "avoid" });
    // Short code stays with its first output, unless that is a picture, which would leave a large gap behind.
    for (const code of upTo(SHORT_BLOCK, ".is-cell > .code:not(:last-child)")) {
      const output = code.nextElementSibling;
      if (!output.matches(PICTURE) && !output.querySelector(PICTURE)) restyle(code, { breakAfter: "avoid" });
    }
  }

  function markWhatIsLeftOut() {
    for (const fold of all(".folded:not([open], .messages, .folded:not([open]) *)")) mark(fold, "collapsed");
    for (const heading of all(".results thead th").filter(isShown)) if (heading.textContent === "…") mark(heading.closest("figure"), "columns");
    for (const cut of all(".left-out").filter(isShown)) mark(cut, "long-output");
    for (const box of all(".printed").filter(isShown)) if (CUT_BY_THE_RUN.test(box.innerText)) mark(box, "long-output");
  }

  /** The browser counts the pages before it tells of their layout, so we lay one out on the screen. */
  function fitToPaper() {
    const sheets = [...document.styleSheets].filter(({ media }) => media.mediaText === "print");
    const page = create("div", { style: "height: var(--page-height)" });
    for (const { media } of sheets) media.mediaText = "all";
    root.classList.add("measuring");
    document.body.append(page);
    const pageHeight = page.offsetHeight;
    try {
      fitTables();
      fitPrintedText();
      packLogs(pageHeight);
      fitFigures(pageHeight);
      fitFormulas();
      shrinkTheRest();
      keepTogether(pageHeight);
      markWhatIsLeftOut();
    } finally {
      page.remove();
      root.classList.remove("measuring");
      for (const { media } of sheets) media.mediaText = "print";
    }
  }

  function undo() {
    while (undoings.length) undoings.pop()();
  }

  root.classList.add("fits-paper");
  addEventListener("beforeprint", () => {
    undo();
    fitToPaper();
  });
  addEventListener("afterprint", undo);
}
