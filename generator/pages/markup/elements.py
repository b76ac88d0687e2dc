"""From blocks to elements, whose text is ready for Python-Markdown."""

import html
import re
from xml.etree.ElementTree import Element, SubElement

from markdown.util import AtomicString, HtmlStash
from markdown_it.token import Token

from generator.pages.languages.language import Language
from generator.pages.markup import nodes
from generator.pages.markup.blocks import BLOCK_TAG, cells
from generator.pages.markup.breaks import keeps_every_break, with_breaks
from generator.pages.markup.lines import Lines
from generator.pages.markup.maths import FORMULA, Formulas
from generator.pages.markup.nodes import Code
from generator.pages.markup.stash import Stash
from generator.pages.markup.tags import TAG, Tags

BARE = "bare"  # the tag of text that has no <p> around it
SPECIAL = re.compile(
    rf"""{FORMULA.pattern} | {TAG} | (?P<comment><!--)
    | (?P<destination>\]\([^()\s]*\)) | (?P<embed>\{{%[ ]?(?!raw|end)[a-z]+[ ][^\n]*?%\}})""",
    FORMULA.flags,
)
EMBEDDING_TAGS = {"audio", "button", "embed", "iframe", "link", "object", "script", "svg", "video"}
DIAGRAMS = {"abc", "flow", "geojson", "graphviz", "mermaid", "plantuml", "sequence", "vega"}
# By GitHub's and Quarto's names: the colour, which is HackMD's name, and the title.
ALERTS = {
    "note": ("info", "Note"),
    "tip": ("success", "Tip"),
    "important": ("info", "Important"),
    "warning": ("warning", "Warning"),
    "caution": ("danger", "Caution"),
}


class Elements:
    def __init__(
        self, stash: Stash, raw: HtmlStash, lines: Lines, language: Language, formulas: Formulas
    ) -> None:
        self.stash, self.lines, self.language = stash, lines, language
        self.formulas, self.tags = formulas, Tags(raw, "\n".join(lines.text))
        self.keeps_breaks = keeps_every_break(lines.text)
        self._open = [Element(BARE)]

    def build(self, tokens: list[Token]) -> Element:
        outer: list[int] = []  # a ::: container is no token's child, and may be left open
        for token in tokens:
            line = token.map[0] if token.map else 0
            if token.nesting > 0:
                outer.append(len(self._open))
                attributes = {name: str(value) for name, value in token.attrs.items()}
                self._open.append(self._add(BARE if token.hidden else token.tag, line, attributes))
            elif token.nesting < 0:
                del self._open[outer.pop() :]
            elif token.type == "inline":
                self._paragraph(token.content, line)
            elif token.type == "table":
                self._table(token.content.split("\n"), line)
            elif token.type == "container":
                self._container(token.content, line, len(self._open) > sum(outer[-1:]) + 1)
            elif token.type == "html_block":
                self._verbatim(token.content, line)
            elif token.type == "hr":
                self._add("hr", line)
            else:
                self._code(token.content, token.info, line)
        self.tags.pair()
        self.formulas.typeset()
        return self._open[0]

    def _add(self, tag: str, line: int, attributes: dict[str, str] | None = None) -> Element:
        element = SubElement(self._open[-1], tag, {"data-line": str(line), **(attributes or {})})
        element.tail = AtomicString("\n")
        return element

    def _write(self, element: Element, text: str, first_line: int) -> None:
        """Set the element's text, with tokens for the formulas and tags in it."""

        def replace(found: re.Match[str]) -> str:
            line = first_line + text.count("\n", 0, found.start())
            if found["destination"]:  # a path from Windows
                return found[0] if "](#" in found[0] else re.sub(r"\\(?![_*()])", "/", found[0])
            if re.match(r"\{% ?hackmd", found[0]):
                self.lines.notice(f"{found[0]} is left out. It loads a theme or a note.", line)
                return ""
            if found["embed"]:
                self.lines.notice(f"Nothing is embedded, so {found[0]} shows as code.", line)
                return f"`{found[0]}`"
            if found["comment"]:  # GitHub hides all that follows, which may be private
                raise self.lines.error("This comment is never closed. End it with -->.", line)
            if not found["tag"]:
                return self.formulas.replace(found, line)
            if found["tag"].lower() in EMBEDDING_TAGS and not found["slash"]:
                self.lines.notice(f"<{found['tag']}> is not allowed, and shows as text.", line)
            return self.tags.replace(found, element, line)

        element.text = SPECIAL.sub(replace, text)

    def _paragraph(self, text: str, line: int) -> None:
        parent, element = self._open[-2:]
        is_first = parent[0] is element
        marker = re.match(r"\[!(\w+)\][+-]?[ ]*(.*)\n?", text)
        if is_first and parent.tag == "blockquote" and marker:
            colour, title = ALERTS.get(marker[1].lower(), ("info", ""))
            title = marker[2] or (self._say(title) if title else marker[1].capitalize())
            parent.tag, parent.attrib["class"] = "div", f"alert alert-{colour}"
            parent.insert(0, heading := Element("p"))
            self._write(SubElement(heading, "strong"), title, line)
            text, line = text[marker.end() :], line + 1
        if is_first and parent.tag == "li" and (box := re.match(r"\[([ xX])\]\s", text)):
            parent.set("class", "task")
            text = self._checkbox(box[1] != " ") + text[3:]
        if element.tag == "h6" and text.startswith("tags:"):  # HackMD's keywords
            element.tag = "p"
        if element.tag == "p" and re.fullmatch(r".+(\n[:~] .+)+", text):
            element.tag = "dl"
            for index, each in enumerate(re.split(r"\n[:~] ", text)):
                self._write(SubElement(element, "dd" if index else "dt"), each, line + index)
            return
        self._write(element, text, line)
        if "\n" in (element.text or "") and not BLOCK_TAG.match(text):
            element.text = with_breaks(
                str(element.text), self.formulas.is_display, self.keeps_breaks
            )

    def _say(self, english: str) -> str:
        return self.stash.hold(self.language.say(english))

    def _checkbox(self, is_done: bool) -> str:
        attributes = {"type": "checkbox", "disabled": ""} | ({"checked": ""} if is_done else {})
        attributes["aria-label"] = self.language.say("Done" if is_done else "Not done")
        return self.stash.hold(nodes.Element("input", attributes, []))

    def _table(self, rows: list[str], line: int) -> None:
        rules = cells(rows[1], len(rows[1]))
        sides = {(True, True): "center", (True, False): "left", (False, True): "right"}
        aligns = [sides.get((rule[0] == ":", rule[-1] == ":")) for rule in rules]
        aligns += [None] * (len(cells(rows[0], len(aligns))) - len(aligns))
        table = self._add("table", line)
        groups = [SubElement(table, tag) for tag in ("thead", "tbody")[: len(rows) - 1]]
        for index, row in enumerate(rows):
            if index == 1:
                continue
            texts = cells(row, len(aligns))
            while len(texts) > len(aligns) and not texts[-1]:
                texts.pop()
            if len(texts) > len(aligns):
                message = "This row's extra cells show in its last. Write \\| for a bar."
                self.lines.notice(message, line + index)
                texts[len(aligns) - 1 :] = [" | ".join(texts[len(aligns) - 1 :])]
            tr = SubElement(groups[index > 0], "tr", {"data-line": str(line + index)})
            for column, text in enumerate(texts + [""] * (len(aligns) - len(texts))):
                cell = SubElement(tr, "td" if index else "th")
                if aligns[column]:
                    cell.set("style", f"text-align: {aligns[column]}")
                self._write(cell, FORMULA.sub(_with_plain_bars, text), line + index)

    def _container(self, opening: str, line: int, is_inside_one: bool) -> None:
        if not opening:
            if is_inside_one:
                self._open.pop()
            return
        found = re.fullmatch(r"\{?\.?(?:callout-)?([\w-]*)(?:[^{}]*\})?\s*(.*)", opening)
        name, title = (found[1].lower(), found[2]) if found else ("", opening)
        if name in ("spoiler", "details"):
            title, is_open = re.subn(r"""\{state=["']open["']\}\s*""", "", title)
            element = self._add("details", line, {"open": ""} if is_open else {})
            if title:
                self._write(SubElement(element, "summary"), title, line)
        else:
            colour = ALERTS[name][0] if name in ALERTS else name
            element = self._add("div", line, {"class": f"alert alert-{colour}"})
            if title:
                self._write(SubElement(SubElement(element, "p"), "strong"), title, line)
        self._open.append(element)

    def _verbatim(self, markup: str, line: int) -> None:
        if markup.lstrip().lower().startswith("<pre"):
            text = re.sub(r"(?i)</?(?:pre|code|b|i|span|font)\b[^>]*>", "", markup)
            self._code(html.unescape(text).strip("\n"), "", line)
        elif markup.lstrip().lower().startswith("<style"):
            self.lines.notice("This <style> is left out. The page has its own design.", line)
            if rest := re.split(r"(?i)</style>|\Z", markup, maxsplit=1)[1].strip():
                self._write(self._add("p", line), rest, line)
        elif markup.lstrip().startswith("<!--"):
            self._write(self._add("p", line), markup.strip(), line)
        else:
            self.lines.notice("<script> is not allowed, and shows as text.", line)
            self._add("p", line).text = AtomicString(markup.strip())

    def _code(self, code: str, info: str, line: int) -> None:
        """The language may be written as python, python=, python:a.py, {python} or {.python}."""
        name = re.split(r"[^\w+#-]", info.strip().lstrip("{. "))[0].lower()
        if name == "math":
            tex = code.strip().removeprefix("$$").removesuffix("$$")
            self._add("p", line).text = self.formulas.add(tex, True, line + 1)
            return
        if name in DIAGRAMS:
            self.lines.notice(f"This {name} diagram shows as code. Save it as a picture.", line)
            name = ""
        self._block(Code(self.stash.as_text(code).rstrip("\n") + "\n", name), line)

    def _block(self, node: nodes.Node, line: int) -> None:
        self._add("div", line, {"data-held": ""}).text = self.stash.hold(node)


def _with_plain_bars(span: re.Match[str]) -> str:
    """In a table, GitHub has a bar in code written as \\|."""
    return span[0].replace("\\|", "|") if span["ticks"] else span[0]
