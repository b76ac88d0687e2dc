// Finds the sections, exhibits and terms that hold every word of the query, however it is spelt.
// Only the query is split into words. Each becomes a pattern, which is sought in the whole text.

const FIRST_HITS = 30;
const CONTEXT = 60;
const LONGEST_NAME = 5; // in words
const PUNCTUATION = { "’": "'", "‘": "'", "“": '"', "”": '"', "「": '"', "」": '"', "−": "-", "–": "-" };
// What a word has, and the pattern that takes its place. Only the first ending that fits is used.
const ENDINGS = [
  [/([a-z]{3}[iy])[sz](e[ds]?|ing|ations?)$/, "$1(?:s|z)(?:e|ing|ation)"], // regularise, regularization
  [/([a-z]{2}[^aeiou])(ies|y)$/, "$1(?:ies|y)"], // penalties, penalty
  [/([a-z]{2}t)(re|er)s?$/, "$1(?:re|er)"], // centre, centers
  [/([a-z]{3})es$/, "$1(?:es?|\\b)"], // rates and rate, or biases and bias, but not ratio
  [/([a-z]{3})s$/, "$1(?:s|\\b)"], // weights, weight
];
const SPELLINGS = [
  [/([a-z]{3})ou?r/g, "$1ou?r"], // colour, color
  [/([a-z]{2}e)ll?(?=ed|ing)/g, "$1ll?"], // labelled, labeled
  [/[a-z](?=[a-z])/g, "$&[-']?"], // tradeoff, trade-off
];
const GAP = "(?:'s?)?[ -]?"; // between words: Bayes' rule, cross-validation, dataset
// A phrase in quotation marks, a run of Chinese, or a word.
const PIECE = /"[^"]+"|\p{sc=Han}+|[^\s",;?!。、\p{sc=Han}]+/gu;
const CHINESE = /^\p{sc=Han}+$/u;
// Words that ask the question, and say nothing of its topic.
const FILLER = `a an and are between can difference do does explain for how i in is it of on or the to versus vs
  what when which why with 的 了 是 和 與 跟 及 或 在 嗎 呢 要 會
  什麼 什麼是 甚麼 為什麼 為何 何謂 如何 怎麼 怎麼辦 怎樣 意思 差別 區別`;
const LETTER = /[a-z\d]/;

const { pages, terms, explained, synonyms, simplified } = window.searchIndex;
const form = document.querySelector("[role=search]");
const count = document.querySelector("[data-found]");
const showAll = document.querySelector(".show-all");

/** Without case, accents or the difference between the Chinese scripts. Every offset stays. */
function folded(text) {
  return text.replace(/[A-Z]|[^\0-~]/gu, (character) => {
    const plain = character.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
    return PUNCTUATION[plain] ?? simplified[plain] ?? (plain.length === character.length ? plain : character);
  });
}

/** Something to find. Its first line is its name. It also answers to the terms that it explains. */
function place(page, anchor, trail, lines, weight) {
  const isHere = ([slug, section]) => slug === page && section === anchor;
  return {
    page,
    anchor,
    lines,
    weight,
    trail: trail.filter(Boolean).join(" › "),
    chapter: folded(trail[0] ?? ""),
    folded: lines.map(folded),
    explains: terms.filter(([term]) => explained[term].some(isHere)).flatMap(namesOfTerm),
  };
}

function namesOfTerm(names) {
  return names.map((name) => folded(name).replace(/ \(.*\)/, "")).filter(Boolean);
}

const places = [
  ...pages.flatMap(([slug, [[, title, opening], ...rest]]) => [
    place(slug, "", [], [title, ...opening], 1.5),
    ...rest.map(([anchor, name, lines, within]) => place(slug, anchor, [title, within], [name, ...lines], 1)),
  ]),
  ...terms.map((names) =>
    place("terms", `term-${names[0].replaceAll(" ", "-")}`, [], [count.dataset.terms, names.join(" · ")], 1),
  ),
];
const fillers = new Set(folded(FILLER).split(/\s+/));
const equivalents = [...terms, ...synonyms].map(namesOfTerm);
const chineseTerms = terms.flatMap((names) => namesOfTerm(names).slice(1));
const chineseNames = [...new Set(equivalents.flat())].filter((name) => CHINESE.test(name));
const anyChineseName = new RegExp(`(${chineseNames.sort((a, b) => b.length - a.length).join("|")})`);

/** Without the hyphens, possessives and stray marks that people add or leave out. */
function wordsOf(text) {
  const words = text.replace(/(?<=\p{L})(?:'s?(?!\p{L})|-(?=\p{L}))/gu, " ").split(" ");
  return words.map((word) => word.replace(/^['\\]+|[.:]+$/g, "")).filter(Boolean);
}

/** The pattern for these words in a row, in any spelling. */
function spelt(words) {
  const patterns = wordsOf(words).map((word) => {
    const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const ending = ENDINGS.find(([found]) => found.test(escaped));
    const stemmed = ending ? escaped.replace(...ending) : escaped;
    return SPELLINGS.reduce((source, [found, either]) => source.replace(found, either), stemmed);
  });
  return patterns.join(GAP);
}

/** A test of whether a name is these words. "Overfit" is near enough to "overfitting". */
function isNameOf(words) {
  const exactly = new RegExp(`^${spelt(words)}(?:e?s|t?ing)?$`);
  return (name) => exactly.test(name) || exactly.test(name.replace(/[ -]/g, ""));
}

/** What else the glossaries call these words, in any language. */
function otherNames(words) {
  const isName = isNameOf(words);
  return equivalents.filter((names) => names.some(isName)).flat();
}

/** The glossaries' names in a run of Chinese, and the words that the browser sees between them. */
function chineseWords(run) {
  return run.split(anyChineseName).flatMap((part, i) => {
    if (i % 2 || !Intl.Segmenter) return part || [];
    const words = [...new Intl.Segmenter("zh", { granularity: "word" }).segment(part)].map(({ segment }) => segment);
    // A name that the browser doesn't know falls into single characters, so join those again.
    const isStray = (word) => word?.length === 1 && !fillers.has(word);
    const spaced = words.map((word, j) => (isStray(word) && isStray(words[j - 1]) ? word : ` ${word}`));
    return wordsOf(spaced.join(""));
  });
}

/** The query's words, in groups that each name one thing: "Bayes theorem", and then "proof". */
function topics(words) {
  if (!words.length) return [];
  let length = Math.min(words.length, LONGEST_NAME);
  while (length > 1 && !otherNames(words.slice(0, length).join(" ")).length) length--;
  return [words.slice(0, length), ...topics(words.slice(length))];
}

/** The pattern for these words, or for a whole other name of their topic. */
function either(words, topic) {
  const wordStart = (text) => (LETTER.test(text[0]) ? "(?<![a-z])" : "");
  const wordEnd = (text) => (LETTER.test(text.at(-1)) ? "(?=(?:e?s)?(?![a-z]))" : "");
  const others = otherNames(topic).sort((a, b) => b.length - a.length);
  // Too many words hold a very short one: "eta" should not find "detail".
  const own = [topic, words].map((text) => (text.length <= 3 ? wordStart(text) : "") + spelt(text));
  return `(?:${[...others.map((name) => wordStart(name) + spelt(name) + wordEnd(name)), ...own].join("|")})`;
}

/** A pattern for each word that must be found, and one for the whole query. */
function parse(query) {
  const pieces = folded(query.normalize("NFKC")).match(PIECE) ?? [];
  const typed = pieces.flatMap((piece) => {
    if (piece.startsWith('"')) return wordsOf(piece.slice(1, -1)).join(" ") || [];
    return CHINESE.test(piece) ? chineseWords(piece) : wordsOf(piece);
  });
  if (!typed.length) return null;

  // A character that is left over from a run, such as the 法 of 梯度下降法, says little.
  const isLeftOver = (word) => word.length === 1 && CHINESE.test(word) && !pieces.includes(word);
  const all = topics(typed);
  const telling = all.filter(([word, ...rest]) => rest.length || !(fillers.has(word) || isLeftOver(word)));
  const kept = telling.length ? telling : all;
  const span = all.slice(all.indexOf(kept[0]), all.indexOf(kept.at(-1)) + 1).map((topic) => topic.join(" "));
  const phrase = `${spelt(span.join(" "))}|${span.map((topic) => either(topic, topic)).join(GAP)}`;
  const words = kept.flatMap((topic) => topic.map((word) => either(word, topic.join(" "))));
  return { words: words.map((word) => new RegExp(word, "g")), phrase: new RegExp(phrase, "g") };
}

/** Chinese has no spaces, so only the glossary can tell that 變異數 here is the end of 共變異數. */
function isInsideTerm(line, text, index) {
  const holds = (term, at) => at > 0 && line.startsWith(term, index - at);
  return !LETTER.test(text) && chineseTerms.some((term) => holds(term, term.indexOf(text)));
}

/** Each match, widened to whole words. One that began inside a word is worth far less. */
function matches(line, pattern) {
  return [...line.matchAll(pattern)].map(({ 0: text, index }) => {
    const joined = (at) => LETTER.test(line[at - 1] ?? "") && LETTER.test(line[at] ?? "");
    let [start, end] = [index, index + text.length];
    while (joined(start)) start--;
    while (joined(end)) end++;
    const isInside = start < index || isInsideTerm(line, text, index);
    const isWhole = /^(e?s)?$/.test(line.slice(index + text.length, end));
    return { start, end, worth: isInside ? 0.05 : isWhole ? 1 : 0.7 };
  });
}

/** How well a place answers the query, and which of its lines to show. */
function judge(place, { words, phrase }) {
  const worth = (line, pattern) => matches(line, pattern).reduce((most, { worth }) => Math.max(most, worth), 0);
  const rate = (line) => words.reduce((sum, word) => sum + worth(line, word), 0) / words.length + 2 * worth(line, phrase);
  const [name, ...lines] = place.folded.map(rate);
  const best = lines.reduce((most, line) => Math.max(most, line), 0);
  const total = lines.reduce((sum, line) => sum + line, 0);
  const context = Math.max(0, ...place.explains.map(rate)) + rate(place.chapter) / 2;
  return { place, line: lines.indexOf(best) + 1, score: 3 * name * place.weight + best + Math.log1p(total) + context };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The text between two offsets, with these matches marked. */
function marked(text, found, from = 0, to = text.length) {
  const pieces = [from ? "…" : ""];
  for (const { start, end } of found) {
    if (start < from || end > to) continue;
    pieces.push(text.slice(from, start), element("mark", {}, text.slice(start, end)));
    from = end;
  }
  return [...pieces, text.slice(from, to), to < text.length ? "…" : ""];
}

function excerpt(text, found) {
  const { start } = found.reduce((best, match) => (match.worth > best.worth ? match : best), found[0] ?? { start: 0 });
  const nearSpace = (at) => at + Math.max(0, text.slice(at, at + CONTEXT / 4).indexOf(" "));
  const from = start > CONTEXT ? nearSpace(start - CONTEXT) : 0;
  return marked(text, found, from, nearSpace(from + 3 * CONTEXT));
}

/** The link names the words as the page spells them, for place.js to find and mark. */
function hit({ place, line }, { words, phrase }) {
  const any = new RegExp([phrase, ...words].map((pattern) => pattern.source).join("|"), "g");
  const [name, text] = [place.lines[0], line ? place.lines[line] : ""];
  const [inName, inText] = [matches(place.folded[0], any), line ? matches(place.folded[line], any) : []];
  const spellings = (source, found) => found.map(({ start, end }) => source.slice(start, end));
  const marks = [...new Set([...spellings(name, inName), ...spellings(text, inText)])].slice(0, 10);
  const address = `${place.page}.html?${new URLSearchParams(marks.map((mark) => ["mark", mark]))}`;
  const link = element("a", { href: place.anchor ? `${address}#${place.anchor}` : address });
  link.append(place.trail, place.trail && name && " › ", ...marked(name, inName));
  const leadsOn = /[:：]$/.test(text); // to a formula or a list
  const onward = leadsOn ? place.lines.slice(line, line + 3).join(" ") : text;
  return element("li", {}, link, element("p", {}, ...excerpt(onward, inText)));
}

/** The words that a place holds. Its chapter's title may supply all but one. */
function wordsHeld(place, words) {
  const isIn = (line, word) => line.search(word) >= 0;
  const own = words.filter((word) => [...place.folded, ...place.explains].some((line) => isIn(line, word)));
  return own.length ? words.filter((word) => own.includes(word) || isIn(place.chapter, word)) : [];
}

/** The places that hold every word. Failing any, those with half, and the rarest words first. */
function find(query) {
  const held = new Map(places.map((place) => [place, wordsHeld(place, query.words)]));
  const holders = (word) => [...held.values()].filter((words) => words.includes(word)).length;
  const rarity = new Map(query.words.map((word) => [word, Math.log(places.length / holders(word))]));
  const rarityIn = ({ place }) => held.get(place).reduce((sum, word) => sum + rarity.get(word), 0);
  const holding = (share) => places.filter((place) => held.get(place).length >= share * query.words.length);

  const isComplete = holding(1).length > 0;
  const found = holding(isComplete ? 1 : 0.5).map((place) => judge(place, query));
  return { found: found.sort((a, b) => rarityIn(b) - rarityIn(a) || b.score - a.score), isComplete };
}

function search(limit) {
  const query = parse(form.q.value);
  const { found, isComplete } = query ? find(query) : { found: [], isComplete: true };
  count.textContent = query ? count.dataset.found.replace("#", found.length) : "";
  document.querySelector(".no-hits").hidden = isComplete;
  document.querySelector(".near-hits")?.toggleAttribute("hidden", isComplete || !found.length);
  showAll.hidden = found.length <= limit;
  document.querySelector(".hits").replaceChildren(...found.slice(0, limit).map((each) => hit(each, query)));
}

/** Keep the query in the address, for Back and for the other languages. */
function remember(all) {
  history.replaceState({ all }, "", `?${new URLSearchParams({ q: form.q.value })}`);
}

// The reader may have typed while the index was loading.
if (form.q.value) remember(false);
else form.q.value = new URLSearchParams(location.search).get("q") ?? "";
form.addEventListener("input", () => search(FIRST_HITS));
form.addEventListener("change", () => remember(false));
form.addEventListener("submit", (event) => event.preventDefault());
showAll.addEventListener("click", () => {
  remember(true);
  search(Infinity);
  document.querySelectorAll(".hits a")[FIRST_HITS].focus();
});
search(history.state?.all ? Infinity : FIRST_HITS);
