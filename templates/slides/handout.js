// Lays all the slides out for the printer, and puts things back afterwards.

/** For paper: copies of a wide table's box, each with the rows' names and as many columns as fit. */
function divideColumns(box) {
  const cellsOf = (each) => [...each.querySelectorAll(":scope > table > * > tr > *")];
  const edges = cellsOf(box).map((cell) => cell.getBoundingClientRect()).map(({ left, right }) => [Math.round(left), Math.round(right)]);
  const lefts = [...new Set(edges.map(([left]) => left))].sort((a, b) => a - b);
  const rights = [...lefts.slice(1), edges.reduce((most, [, right]) => Math.max(most, right), 0)];
  const headings = [...box.querySelectorAll("thead tr:last-child > *")];
  const unheaded = headings.findIndex((cell) => cell.textContent.trim()); // as a data frame's index is
  const named = Math.max(1, unheaded, box.querySelectorAll("tbody tr:first-child > th").length);
  const room = box.clientWidth / WRAPPED_ZOOM - (rights[named - 1] - lefts[0]);
  const groups = [];
  for (let column = named; column < lefts.length; column++) {
    if (rights[column] - groups.at(-1)?.[0] <= room) groups.at(-1).push(lefts[column]);
    else groups.push([lefts[column]]);
  }
  return groups.map((group) => {
    const [copy, kept] = [box.cloneNode(true), [...lefts.slice(0, named), ...group]];
    cellsOf(copy).forEach((cell, i) => {
      const span = kept.filter((left) => edges[i][0] <= left && left < edges[i][1] - 1).length;
      if (span) cell.colSpan = span;
      else cell.remove();
    });
    return copy;
  });
}

/** A PDF records the page of each anchor that has a link, so the command can say what it lacks. */
function markShortfalls(copy) {
  for (const [kind, selector] of Object.entries({ collapsed: ".folded:not([open])", "long-output": ".left-out" })) {
    if (!copy.querySelector(`${selector}:not(.elsewhere, .elsewhere *)`)) continue;
    const id = `shortfall:${kind}:${copy.parentElement.children.length}`;
    copy.prepend(Object.assign(document.createElement("a"), { id, href: `#${id}`, className: "shortfall" }));
  }
}

/** Paper shows every page at once, so here each page is a copy of its section. */
function layOutPaper() {
  html.classList.remove("narrow");
  html.classList.add("on-paper");
  deck.querySelector(".waiting")?.classList.remove("waiting");
  const [start, undo] = [startOfPage(), []];
  for (const fold of deck.querySelectorAll("details:not([open], .folded:not(.messages))")) {
    fold.open = true;
    undo.push(() => (fold.open = false));
  }

  const handout = Object.assign(document.createElement("main"), { className: "handout for-paper" });
  const frames = []; // each with its place in a copy
  sections.forEach((section, index) => {
    display(index, true);
    for (const element of section.querySelectorAll(".scrolls:has(> table)")) {
      if (zoomOf(element) >= LEAST_ZOOM) continue;
      element.style.removeProperty("--zoom");
      const copies = divideColumns(element);
      if (copies.length < 2) continue;
      element.replaceWith(...copies);
      undo.push(() => copies.forEach((copy, i) => (i ? copy.remove() : copy.replaceWith(element))));
    }
    display(index, true);
    pages[index].forEach((_, page) => {
      showPage(section, pages[index], page, true);
      const copy = handout.appendChild(section.cloneNode(true));
      const places = copy.querySelectorAll(".framed");
      section.querySelectorAll(".framed").forEach((frame, i) => frame.offsetHeight && frames.push([frame, places[i]]));
      markShortfalls(copy);
      for (const unseen of copy.querySelectorAll(".elsewhere, .notes, .plotly iframe")) unseen.remove();
    });
  });
  deck.before(handout); // first, so that links and drawings find their ids in the copies

  // A copy of a frame would load too late. Where the browser can, the frame itself is lent.
  const swap = (a, b) => {
    const [parent, next] = [a.parentNode, a.nextSibling];
    b.parentNode.moveBefore?.(a, b);
    parent.moveBefore?.(b, next);
  };
  for (const [frame, place] of frames) swap(frame, place);
  addEventListener("afterprint", () => {
    for (const [frame, place] of frames) swap(frame, place);
    for (const step of undo) step();
    handout.remove();
    html.classList.remove("on-paper");
    if (isForPaper) return;
    layOut();
    goTo(start, here.step);
  }, { once: true });
}
