// Lays all the slides out for the printer, and puts things back afterwards.

/** Copies of a wide table's box, each with a block of its columns. */
function divideColumns(box) {
  return tableInBlocks(box.querySelector("table"), box.clientWidth / WRAPPED_ZOOM).map((table) => {
    const copy = box.cloneNode(true);
    copy.querySelector("table").replaceWith(table);
    return copy;
  });
}

function markShortfalls(slide) {
  for (const [kind, selector] of Object.entries({ collapsed: ".folded:not([open])", "long-output": ".left-out" })) {
    if (slide.querySelector(`${selector}:not(.elsewhere, .elsewhere *)`)) slide.prepend(shortfallMark(kind));
  }
}

/** Paper shows every page at once, so here each page is a copy of its section. */
function layOutPaper() {
  html.classList.remove("narrow");
  html.classList.add("on-paper");
  deck.querySelector(".waiting")?.classList.remove("waiting");
  const start = startOfPage();
  const undo = [];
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
      section.querySelectorAll(".framed").forEach((frame, i) => {
        if (frame.offsetHeight) frames.push([frame, places[i]]);
      });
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
