"""From markdown-it's blocks to a tree of elements, whose text is ready for Python-Markdown."""

import html
import re
from itertools import zip_longest
from xml.etree.ElementTree import Element, SubElement

from markdown.util import AtomicString
from markdown_it.token import Token

from generator.pages.languages.language import Language
from generator.pages.markup import nodes
from generator.pages.markup.attributes import read_attributes, split_attributes, unquoted
from generator.pages.markup.blocks import BLOCK_TAG, cells
from generator.pages.markup.boxes import ALERTS, Box, Directive, alert
from generator.pages.markup.breaks import with_breaks
from generator.pages.markup.code import is_language
from generator.pages.markup.inline import BARE
from generator.pages.markup.lines import Lines
from generator.pages.markup.maths import FORMULA
from generator.pages.markup.spans import Spans
from generator.pages.markup.stash import Stash
from generator.pages.markup.trees import HEADINGS

MAX_DEPTH = 90  # markdown-it drops whatever is more than 100 deep
# In Quarto, a picture with a label has its caption in the square brackets.
LABELLED_PICTURE = re.compile(
    r"!\[(?P<caption>(?s:(?!!\[).)+)\](?P<rest>\([^\n]*\)\{[^{}]*#fig-[^{}]*\})"
)
DIAGRAMS = {"abc", "dot", "flow", "geojson", "graphviz", "plantuml", "sequence", "vega"}
LISTINGS = {"code", "code-block", "code-cell", "sourcecode"}
BOX_TAGS = {"fold": "details", "figure": "figure", "table": "figure"}  # any other is a div
TITLE_TAGS = {"details": "summary", "figure": "figcaption"}


class Builder:
    def __init__(
        self, spans: Spans, stash: Stash, lines: Lines, language: Language, keeps_breaks: bool
    ) -> None:
        self._write, self._formulas = spans.write, spans.formulas
        self._stash, self._lines, self._language = stash, lines, language
        self._keeps_breaks = keeps_breaks
        self._open = [Element(BARE)]  # from the root to the element that is being filled
        # How many were open before each token that is still to close. A ::: fence has no closing
        # token, so one that is left open ends with the list or quote around it.
        self._depths = [0]
        self._next_id = ""

    def build(self, tokens: list[Token]) -> Element:
        for token in tokens:
            line = token.map[0] if token.map else 0
            if len(self._open) > MAX_DEPTH:
                raise self._lines.too_deep(line)
            if token.nesting > 0:
                self._depths.append(len(self._open))
                self._open.append(self._parent(token, line))
            elif token.nesting < 0:
                del self._open[self._depths.pop() :]
            else:
                self._leaf(token, line)
        return self._open[0]

    def _parent(self, token: Token, line: int) -> Element:
        if token.type == "box_open":
            return self._box(token.meta["box"], line)
        attributes = {name: str(value) for name, value in token.attrs.items()}
        return self._add(BARE if token.hidden else token.tag, line, attributes)

    def _leaf(self, token: Token, line: int) -> None:
        match token.type:
            case "inline":
                self._text(token.content, line)
            case "table":
                self._table(token.content.split("\n"), line)
            case "container" if token.meta["box"]:
                self._open.append(self._box(token.meta["box"], line))
            case "container":
                if len(self._open) > self._depths[-1] + 1:  # or it has nothing to close
                    self._open.pop()
            case "target":
                self._next_id = token.content
            case "html_block":
                self._verbatim(token.content, line)
            case "hr":
                self._add("hr", line)
            case "fence" if "directive" in token.meta:
                self._directive(token.meta["directive"], token.content, token.meta["whole"], line)
            case _:
                self._code(token.content, token.info, line)

    def _add(self, tag: str, line: int, attributes: dict[str, str] | None = None) -> Element:
        element = SubElement(self._open[-1], tag, {"data-line": str(line), **(attributes or {})})
        element.tail = AtomicString("\n")
        if self._next_id:
            element.set("id", self._next_id)
            self._next_id = ""
        return element

    def _text(self, text: str, line: int) -> None:
        """Fill the open paragraph or heading. The text may make it something else."""
        parent, element = self._open[-2:]
        if parent[0] is element:
            text, line = self._apply_marker(parent, text, line)
        if element.tag in HEADINGS:
            text, attributes = split_attributes(text)
            if attributes.name:
                element.set("id", attributes.name)
        follows_table = element.tag == "p" and len(parent) > 1 and parent[-2].tag == "table"
        if follows_table and (box := _table_caption(text)):
            table = parent[-2]
            parent.remove(table)
            element.tag = "figure"
            element.append(table)
            self._fill_box(element, box, line)
        elif element.tag in ("p", BARE) and LABELLED_PICTURE.match(text):
            self._labelled_pictures(text, line)
        else:
            self._paragraph(element, text, line)

    def _apply_marker(self, parent: Element, text: str, line: int) -> tuple[str, int]:
        """[!TIP] at the start of a quote, or [x] at that of an item. Gives the rest of the text."""
        if parent.tag == "blockquote" and (found := re.match(r"\[!(\w+)\][+-]?[ ]*(.*)\n?", text)):
            paragraph = parent[0]
            parent.remove(paragraph)  # the title goes before it
            parent.tag = "div"
            self._fill_box(parent, alert(found[1].lower(), found[2]), line)
            parent.append(paragraph)
            return text[found.end() :], line + 1
        if parent.tag == "li" and (found := re.match(r"\[([ xX])\](?=\s)", text)):
            parent.set("class", "task")
            return self._checkbox(found[1] != " ") + text[found.end() :], line
        return text, line

    def _paragraph(self, element: Element, text: str, line: int) -> None:
        if element.tag == "h6" and text.startswith("tags:"):  # HackMD's keywords
            element.tag = "p"
        if element.tag == "p" and re.fullmatch(r".+(\n[:~] .+)+", text):  # a term and its meanings
            element.tag = "dl"
            for index, each in enumerate(re.split(r"\n[:~] ", text)):
                self._write(SubElement(element, "dd" if index else "dt"), each, line + index)
            return
        self._write(element, text, line)
        if element.text and "\n" in element.text and not BLOCK_TAG.match(text):
            element.text = with_breaks(element.text, self._formulas.is_display, self._keeps_breaks)

    def _labelled_pictures(self, text: str, line: int) -> None:
        """A paragraph for each, with its caption after it."""
        empty = self._open.pop()
        self._open[-1].remove(empty)
        for piece in re.split(r"\n(?=!\[)", text):
            captioned = LABELLED_PICTURE.sub(_with_caption, piece, count=1)
            self._write(self._add("p", line), captioned, line)
            line += piece.count("\n") + 1

    def _checkbox(self, is_done: bool) -> str:
        attributes = {"type": "checkbox", "disabled": ""}
        if is_done:
            attributes["checked"] = ""
        attributes["aria-label"] = self._language.say("Done" if is_done else "Not done")
        return self._stash.hold(nodes.Element("input", attributes, []))

    def _table(self, rows: list[str], line: int) -> None:
        head, rule, *body = rows
        sides = [_side(each) for each in cells(rule, len(rule))]
        sides += [""] * (len(cells(head, len(sides))) - len(sides))
        table = self._add("table", line)
        self._row(SubElement(table, "thead"), "th", head, sides, line)
        if body:
            group = SubElement(table, "tbody")
            for index, row in enumerate(body, start=line + 2):
                self._row(group, "td", row, sides, index)

    def _row(self, group: Element, tag: str, row: str, sides: list[str], line: int) -> None:
        texts = cells(row, len(sides))
        while len(texts) > len(sides) and not texts[-1]:
            texts.pop()
        if len(texts) > len(sides):
            message = "This row's extra cells show in its last. Write \\| for a bar."
            self._lines.notice(message, line)
            texts[len(sides) - 1 :] = [" | ".join(texts[len(sides) - 1 :])]
        tr = SubElement(group, "tr", {"data-line": str(line)})
        for text, side in zip_longest(texts, sides, fillvalue=""):
            cell = SubElement(tr, tag, {"style": f"text-align: {side}"} if side else {})
            self._write(cell, FORMULA.sub(_with_plain_bars, text), line)

    def _box(self, box: Box, line: int) -> Element:
        if box.notice:
            self._lines.notice(box.notice, line)
        if box.kind == "hidden":
            return Element("div")  # it is filled like any other, but joins no tree
        element = self._add(BOX_TAGS.get(box.kind, "div"), line)
        self._fill_box(element, box, line)
        return element

    def _fill_box(self, element: Element, box: Box, line: int) -> None:
        if box.name:
            element.set("id", box.name)
        if box.kind == "fold" and box.is_open:
            element.set("open", "")
        if box.kind == "alert":
            element.set("class", f"alert alert-{box.colour}")
        elif element.tag == "figure":
            element.set("data-kind", box.kind)
        if title := box.title or self._default_title(box):
            holder = SubElement(element, TITLE_TAGS.get(element.tag, "p"))
            self._write(SubElement(holder, "strong") if holder.tag == "p" else holder, title, line)

    def _default_title(self, box: Box) -> str:
        if not box.heading:
            return ""
        is_ours = any(box.heading == heading for _, heading in ALERTS.values())
        return self._stash.hold(self._language.say(box.heading) if is_ours else box.heading)

    def _verbatim(self, markup: str, line: int) -> None:
        """A <pre>, a <style>, a comment or a <script>."""
        start = markup.lstrip().lower()
        if start.startswith("<pre"):
            text = re.sub(r"(?i)</?(?:pre|code|b|i|span|font)\b[^>]*>", "", markup)
            self._code(html.unescape(text).strip("\n"), "", line)
        elif start.startswith("<style"):
            self._lines.notice("This <style> is left out. The page has its own design.", line)
            if rest := re.split(r"(?i)</style>|\Z", markup, maxsplit=1)[1].strip():
                self._write(self._add("p", line), rest, line)
        elif start.startswith("<!--"):
            self._write(self._add("p", line), markup.strip(), line)
        else:
            self._lines.notice("<script> is not allowed, and shows as text.", line)
            self._add("p", line).text = AtomicString(markup.strip())

    def _directive(self, directive: Directive, body: str, whole: str, line: int) -> None:
        """One that holds code or a formula, or that we don't know."""
        name, argument, options, _ = directive
        if name == "math":
            label = rf"\label{{{directive.label}}}" if directive.label else ""
            self._code(f"{argument} {body}".strip() + label, name, line + directive.start)
        elif name == "mermaid" and not argument:
            self._diagram(body, options.get("caption", ""), directive.label, line)
        elif name in LISTINGS or (is_language(name) and not argument):
            if name == "code-cell" or name not in LISTINGS:
                self._lines.notice("Code in Markdown is shown, and not run.", line)
            language = argument if name in LISTINGS else name
            self._listing(body, language, options.get("caption"), line)
        else:
            self._lines.notice(f"The directive {{{name}}} is not known, and shows as code.", line)
            self._listing(whole, "", None, line)

    def _code(self, code: str, info: str, line: int) -> None:
        """The language may be written as python, python=, python:a.py or {.python}."""
        name = re.split(r"[^\w+#-]", info.strip().lstrip("{.= "))[0].lower()
        if name == "math":
            tex = code.strip().removeprefix("$$").removesuffix("$$")
            self._add("p", line).text = self._formulas.add(tex, True, line + 1)
            return
        if name == "mermaid":
            self._diagram(code, "", "", line)
            return
        if name in DIAGRAMS:
            self._lines.notice(f"This {name} diagram shows as code. Save it as a picture.", line)
            name = ""
        elif info.lstrip("{ ").startswith("="):
            self._lines.notice(f"This raw {name} shows as code.", line)
        values = read_attributes(info).values
        self._listing(code, name, values.get("lst-cap") or values.get("filename"), line)

    def _listing(self, code: str, language: str, title: str | None, line: int) -> None:
        if title:
            self._write(SubElement(self._add("p", line), "strong"), title, line)
        node = nodes.Code(self._stash.as_text(code).rstrip("\n") + "\n", language)
        self._add("div", line, {"data-held": ""}).text = self._stash.hold(node)

    def _diagram(self, source: str, caption: str, name: str, line: int) -> None:
        """Quarto gives the caption and the label in Mermaid's comments."""
        options = {k: unquoted(v) for k, v in re.findall(r"(?m)^\s*%%\| *([\w-]+):(.*)", source)}
        box = Box("figure", options.get("fig-cap", caption), name=options.get("label", name))
        depth = len(self._open)
        if box.title or box.name:
            self._open.append(self._box(box, line))
        self._listing(re.sub(r"(?m)^\s*%%\|.*\n", "", source), "mermaid", None, line)
        del self._open[depth:]


def _table_caption(text: str) -> Box | None:
    """Pandoc's `: Caption`, or its `Table: Caption {#tbl-name}`."""
    caption, attributes = split_attributes(text)
    marker = re.match(r"(?:Table)?: +" if attributes.name else ": +", caption + " ")
    return Box("table", caption[marker.end() :], name=attributes.name) if marker else None


def _side(rule: str) -> str:
    """How a column's :--: aligns it."""
    if rule.endswith(":"):
        return "center" if rule.startswith(":") else "right"
    return "left" if rule.startswith(":") else ""


def _with_plain_bars(span: re.Match[str]) -> str:
    """In a table, GitHub has a bar in code written as \\|."""
    return span[0].replace("\\|", "|") if span["ticks"] else span[0]


def _with_caption(picture: re.Match[str]) -> str:
    alt = re.sub(r"[\[\]`]", "", picture["caption"])
    return f"![{alt}]{picture['rest']} {picture['caption']}"
