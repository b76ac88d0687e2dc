// What print.js and the slides' handout.js both need, to put a page on paper.

let shortfallCount = 0;

/** An anchor that links to itself. A PDF records its page, so the command can say where something is lacking. */
function shortfallMark(kind) {
  const id = `shortfall:${kind}:${shortfallCount++}`;
  return Object.assign(document.createElement("a"), { id, href: `#${id}`, className: "shortfall" });
}

/** Ranges of columns, [start, end), that each fit. One that can't fit has a range to itself. */
function blocksOf(edges, widthOf, room) {
  function filledTo(limit) {
    const blocks = [];
    for (let i = 1; i < edges.length; i++) {
      const last = blocks.at(-1);
      if (last && widthOf(last[0], edges[i]) <= limit) last[1] = edges[i];
      else blocks.push([edges[i - 1], edges[i]]);
    }
    return blocks;
  }
  // Of the ways that need the fewest blocks, take the most even.
  const ways = [0.6, 0.7, 0.8, 0.9, 1].map((share) => filledTo(share * room));
  return ways.find((blocks) => blocks.length === ways.at(-1).length);
}

/** Each cell of a table, with the columns that it covers. */
function cellsOf(table) {
  const takenUntil = []; // by column, the first row that no cell from above reaches
  return [...table.rows].flatMap((row, y) => {
    let x = 0;
    return [...row.cells].map((cell) => {
      while (takenUntil[x] > y) x++;
      const columns = Array.from({ length: cell.colSpan }, () => x++);
      for (const column of columns) takenUntil[column] = y + cell.rowSpan;
      return { cell, columns };
    });
  });
}

/** How many of the first columns name the rows. A data frame's index may have several levels. */
function countNames(table) {
  const firstRow = [...(table.tBodies[0]?.rows[0]?.cells ?? [])];
  const beforeNumbers = Math.min(3, firstRow.findIndex((cell) => cell.matches(".n")));
  return Math.max(1, beforeNumbers, firstRow.filter((cell) => cell.matches("th")).length);
}

/** Copies of a wide table that each fit, and each begin with the rows' names. */
function tableInBlocks(table, room) {
  const widths = [];
  for (const { cell, columns } of cellsOf(table)) {
    for (const x of columns) widths[x] = Math.min(widths[x] ?? Infinity, cell.offsetWidth + 1);
  }
  const widthOf = (start, end) => widths.slice(start, end).reduce((total, width) => total + width, 0);
  let names = countNames(table);
  while (names && (widthOf(0, names) > room / 2 || names >= widths.length)) names--;
  const widthWithNames = (start, end) => widthOf(0, names) + widthOf(start, end);

  const edges = [...widths.keys(), widths.length].slice(names);
  return blocksOf(edges, widthWithNames, room).map(([start, end]) => {
    const copy = table.cloneNode(true);
    for (const { cell, columns } of cellsOf(copy)) {
      const kept = columns.filter((x) => x < names || (start <= x && x < end));
      if (kept.length) cell.colSpan = kept.length;
      else cell.remove();
    }
    copy.classList.add("block");
    copy.classList.toggle("squeezed", widthWithNames(start, end) > room);
    return copy;
  });
}
