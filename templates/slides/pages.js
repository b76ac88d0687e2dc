// Spreads a section over as many slides ("pages") as it needs. Nothing is moved or copied: a page
// shows some of the section's pieces and hides the rest, so sliders and charts keep their state.

// Of their usual size. Pictures are measured at the least, and then grow into the room that is left.
const PICTURES = { least: 0.3, usual: 0.7, most: 1.3 };
const LEAST_ZOOM = 0.7; // on a screen, what would get smaller scrolls instead
const WRAPPED_ZOOM = 0.85; // of code that wraps, and of a table that is divided
const SQUEEZE = { page: 1.1, block: 1.25 }; // how much too tall each may be, and shrink instead of being divided

// These are never divided.
const WHOLE = `h1, h2, h3, h4, h5, h6, header, tr, svg, iframe, details:not([open]), .piece, .chart, .plotly, .panels, [data-explorer],
  .unbroken, math:not(.formula > :has(> mtable:only-child)), mtr`; // a derivation may break between its lines
const GROUP = ".is-cell, .is-output, .answer, .flow > :is(ul, ol, dl)"; // divided even if it would fit
// These stand on every page that shows a part of their parent.
const REPEATED = "summary, thead, caption, figcaption, .file, .flow > :is(h1, h2, h3, h4, h5, h6):first-child";

const flowOf = (section) => section.querySelector(".flow");
const heightOf = (element) => element.getBoundingClientRect().height;
const scaleOf = (section) => heightOf(section) / section.offsetHeight;
const zoomOf = (box) => box.style.getPropertyValue("--zoom") || 1;
const isInline = (element) => getComputedStyle(element).display === "inline";
const isNarrow = () => document.documentElement.classList.contains("narrow");

/** Put each line of code, or each sentence, in an element of its own, so that it can be hidden. */
function wrapText(parent) {
  const ends = parent.closest("pre") ? /(?<=\n)/ : /(?<=[.!?]\s|[。！？])/;
  for (const node of [...parent.childNodes]) {
    if (node.nodeType !== Node.TEXT_NODE || !(node.data.trim() || parent.closest("pre"))) continue;
    const texts = node.data.split(ends).flatMap((text) => text.match(/.{1,160}(\s|$)|.{1,80}/gsu) ?? []);
    node.replaceWith(...texts.map((textContent) => Object.assign(document.createElement("span"), { className: "piece", textContent })));
  }
}

/** A browser would not count the items that are hidden. */
function numberItems(list) {
  const step = list.reversed ? -1 : 1;
  let next = list.reversed && !list.hasAttribute("start") ? list.children.length : list.start;
  for (const item of list.children) {
    item.value ||= next;
    next = item.value + step;
  }
}

/** A cell that spans rows is repeated in each, or a page without its row would shift the columns. */
function repeatSpanningCells(body) {
  const above = []; // by column
  for (const row of body.rows) {
    for (let index = 0, column = 0; index < row.cells.length || above[column]?.rowsLeft; index++) {
      if (above[column]?.rowsLeft) {
        above[column].rowsLeft--;
        row.insertBefore(above[column].cell.cloneNode(true), row.cells[index] ?? null).removeAttribute("id");
      } else {
        above[column] = { cell: row.cells[index], rowsLeft: Math.max(row.cells[index].rowSpan - 1, 0) };
        row.cells[index].removeAttribute("rowspan");
      }
      column += row.cells[index].colSpan;
    }
  }
}

/** Shrink what is too wide. Past a point, code and output wrap, and the rest scrolls unless it is on paper. */
function fitWidths(flow, isOnPaper) {
  const boxes = [...flow.querySelectorAll(".scrolls")];
  const zoom = (box, share) => box.style.setProperty("--zoom", share);
  for (const box of boxes) {
    zoom(box, 1);
    box.classList.remove("wraps");
  }
  const shares = boxes.map((box) => box.clientWidth / box.scrollWidth);
  boxes.forEach((box, i) => {
    if (!(shares[i] < 1) || isNarrow()) return;
    const wraps = shares[i] < LEAST_ZOOM && box.matches(".code, .printed");
    box.classList.toggle("wraps", wraps);
    zoom(box, wraps ? WRAPPED_ZOOM : Math.max(0.98 * shares[i], isOnPaper ? 0 : LEAST_ZOOM));
  });
}

/** The smallest pieces of `parent` that a page may show, each with the height of what repeats above and below it. */
function* piecesOf(parent, room, scale, above = 0, below = 0) {
  wrapText(parent);
  if (parent.matches("tbody")) repeatSpanningCells(parent);
  if (parent.matches("ol")) numberItems(parent);

  const children = [...parent.children].filter((child) => child.getClientRects().length && !child.matches(".pause"));
  const style = getComputedStyle(parent);
  above += scale * parseFloat(style.paddingTop);
  below += scale * parseFloat(style.paddingBottom);
  const repeats = (child) => child.matches("colgroup") || (child.matches(REPEATED) && heightOf(child) < room / 2);
  for (const child of children.filter(repeats)) {
    const height = heightOf(child) + scale * parseFloat(getComputedStyle(child).marginBottom);
    if (child.matches("figcaption")) below += height;
    else above += height;
  }
  for (const child of children.filter((child) => !repeats(child))) {
    const isShrunk = [child, ...child.querySelectorAll(".scrolls")].some((box) => zoomOf(box) < 1);
    const isTall = above + heightOf(child) + below > room * (isShrunk ? 1 : SQUEEZE.block);
    const spansLines = child.closest("pre") && isInline(child) && child.textContent.includes("\n");
    const divides = !child.matches(WHOLE) && (isTall || spansLines || child.matches(GROUP));
    const pieces = divides ? [...piecesOf(child, room, scale, above, below)] : [];
    yield* pieces.length ? pieces : [{ element: child, above, below }];
  }
}

/** How bad it is to turn the page between two pieces. A page that is left empty costs 1. */
function costOfBreak(before, after) {
  const text = before.textContent;
  if (before.matches(".opening, .opening + p") && !after.matches("p")) return -2;
  if (after.matches("br")) return 9;
  if (before.matches("br")) return 0.3;
  if (isInline(before) && before.closest("pre")?.contains(after)) {
    const isBlankLine = text === "\n" && before.previousSibling?.textContent.endsWith("\n");
    if (isBlankLine) return 0.1;
    return text.endsWith("\n") ? 0.3 : 9;
  }
  if (isInline(before) && isInline(after)) return /[.!?。！？]\s*$/.test(text) ? 0.3 : 2;
  if (before.matches("h1, h2, h3, h4, h5, h6, .to-code")) return 3;
  if (after.matches("h1, h2, h3, h4, h5, h6")) return -0.2;
  const isFormula = after.matches(".formula, p:has(> .formula:only-child)");
  const goesOn = /[:,：，]\s*$/.test(text) || (before.querySelector(".formula") && /^\s*\p{Ll}/u.test(after.textContent));
  const answer = after.closest(".answer");
  if (isFormula || goesOn || (answer && !answer.contains(before))) return 1.2;
  if (before.closest("table, mtable")?.contains(after)) return 1;
  if (before.closest(".is-cell, ul, ol, .answer")?.contains(after)) return 0.3;
  return 0;
}

/** The pages whose cost is least, which are about equally full. Each is a list of elements. */
function cheapestPages(pieces, room) {
  const boxes = pieces.map(({ element }) => element.getBoundingClientRect());
  const best = [{ cost: 0 }]; // for each number of pieces: their cost, and where their last page starts
  pieces.forEach(({ element, below }, last) => {
    const turn = pieces[last + 1] ? costOfBreak(element, pieces[last + 1].element) : 0;
    best.push({ cost: Infinity });
    for (let first = last, bottom = -Infinity; first >= 0; first--) {
      bottom = Math.max(bottom, boxes[first].bottom);
      const full = (pieces[first].above + bottom - boxes[first].top + below) / room;
      if (full > SQUEEZE.page && first < last) break;
      const cost = best[first].cost + turn + 0.25 + (full > 1 ? 0.3 + 3 * (full - 1) : 0.75 * (1 - full) ** 2);
      if (cost < best[last + 1].cost) best[last + 1] = { cost, first };
    }
  });
  const pages = [];
  for (let end = pieces.length; end > 0; end = best[end].first) {
    pages.unshift(pieces.slice(best[end].first, end).map(({ element }) => element));
  }
  return pages.length ? pages : [[]];
}

/** The section must be on display, and is left with all of its pieces showing. */
function paginate(section, isOnPaper) {
  const flow = flowOf(section);
  for (const element of flow.querySelectorAll(".elsewhere")) element.classList.remove("elsewhere");
  flow.style.cssText = `--pictures: ${PICTURES.usual}`;
  fitWidths(flow, isOnPaper);
  const room = roomIn(section);
  return cheapestPages([...piecesOf(flow, room, scaleOf(section))], room);
}

/** In the window's pixels, as all heights here are. */
function roomIn(section) {
  const { paddingTop, paddingBottom, borderBottomWidth } = getComputedStyle(section);
  return heightOf(section) - scaleOf(section) * (parseFloat(paddingTop) + parseFloat(paddingBottom) + parseFloat(borderBottomWidth));
}

/** Show one of the section's pages, as large as fits. */
function showPage(section, pages, index, isOnPaper) {
  const flow = flowOf(section);
  const withAncestors = (elements) => {
    const all = new Set();
    for (let element of elements) for (; element !== flow && !all.has(element); element = element.parentElement) all.add(element);
    return all;
  };
  const shown = withAncestors(pages[index]);
  for (const element of withAncestors(pages.flat())) element.classList.toggle("elsewhere", !shown.has(element));

  const room = roomIn(section);
  /** Give the property the greatest value with which the page fits. */
  function enlarge(property, least, most) {
    const fitsWith = (value) => {
      flow.style.setProperty(property, value);
      return heightOf(flow) <= room && section.scrollWidth <= section.clientWidth;
    };
    if (fitsWith(most)) return;
    for (let i = 0; i < 6; i++) {
      const middle = (least + most) / 2;
      if (fitsWith(middle)) least = middle;
      else most = middle;
    }
    fitsWith(least);
  }
  flow.style.cssText = "";
  const isPictureAlone = pages[index].length === 1;
  enlarge("--pictures", isPictureAlone ? PICTURES.least : PICTURES.usual, PICTURES.most);
  enlarge("--shrink", isOnPaper ? 0.05 : LEAST_ZOOM, 1);
}
