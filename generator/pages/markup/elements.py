"""From blocks to elements, whose text is ready for Python-Markdown."""

import html
import re
from xml.etree.ElementTree import Element, SubElement

from markdown.util import AtomicString, HtmlStash
from markdown_it.token import Token

from generator.pages.languages.language import Language
from generator.pages.markup import nodes
from generator.pages.markup.attributes import read_attributes, split_attributes, unquoted
from generator.pages.markup.blocks import BLOCK_TAG, cells
from generator.pages.markup.boxes import ALERTS, Box, Directive, alert
from generator.pages.markup.breaks import keeps_every_break, with_breaks
from generator.pages.markup.code import is_language
from generator.pages.markup.lines import Lines
from generator.pages.markup.maths import FORMULA, Formulas
from generator.pages.markup.nodes import Code
from generator.pages.markup.roles import ROLE, restated
from generator.pages.markup.stash import Stash
from generator.pages.markup.tags import TAG, Tags
from generator.pages.markup.trees import HEADINGS

BARE = "bare"  # the tag of text that has no <p> around it
MAX_DEPTH = 90  # markdown-it drops whatever is more than 100 deep
SPECIAL = re.compile(
    rf"""(?=[`\\$<{{!\[\]@]|^[ ])(?:{FORMULA.pattern} | {TAG} | {ROLE} | (?P<comment><!--)
    | (?P<alt>!\[(?:[^\[\]\\`]|\\.|\[[^\[\]]*\])*+(?=\][(\[]))
    | (?P<destination>\]\((?:\\[()]|[^()\s]|\([^()\s]*\))*+(?:\)|(?=[ ]["'])))
    | (?P<embed>\{{%[ ]?(?!raw|end)[a-z]+[ ][^\n]*?%\}} | \{{\{{<[ ][^\n]*?>\}}\}})
    | (?<![A-Za-z\d/\\])(?P<bracket>\[)?@(?P<equation>[Ee]q-(?a:[\w-]*\w))(?(bracket)\]))""",
    FORMULA.flags,
)
# In Quarto, a picture with a label has its caption in the square brackets.
LABELLED_PICTURE = re.compile(
    r"!\[(?P<caption>(?s:(?!!\[).)+)\](?P<rest>\([^\n]*\)\{[^{}]*#fig-[^{}]*\})"
)
PAGE_BREAK = '<div style="page-break-after: always"></div>'
EMBEDDING_TAGS = {"audio", "button", "embed", "iframe", "link", "object", "script", "svg", "video"}
DIAGRAMS = {"abc", "dot", "flow", "geojson", "graphviz", "plantuml", "sequence", "vega"}
LISTINGS = {"code", "code-block", "code-cell", "sourcecode"}


class Elements:
    def __init__(
        self, stash: Stash, raw: HtmlStash, lines: Lines, language: Language, formulas: Formulas
    ) -> None:
        self.stash, self.lines, self.language = stash, lines, language
        self.formulas, self.tags = formulas, Tags(raw, "\n".join(lines.text))
        self.keeps_breaks = keeps_every_break(lines.text)
        self._raw = raw.store
        self._open = [Element(BARE)]
        self._name = ""  # for the next block

    def build(self, tokens: list[Token]) -> Element:
        outer: list[int] = []  # a ::: container is no token's child, and may be left open
        for token in tokens:
            line = token.map[0] if token.map else 0
            if len(self._open) > MAX_DEPTH:
                raise self.lines.too_deep(line)
            if token.type == "box_open":
                outer.append(len(self._open))
                self._open.append(self._box(token.meta["box"], line))
            elif token.nesting > 0:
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
                if box := token.meta["box"]:
                    self._open.append(self._box(box, line))
                elif len(self._open) > sum(outer[-1:]) + 1:
                    self._open.pop()
            elif token.type == "target":
                self._name = token.content
            elif token.type == "html_block":
                self._verbatim(token.content, line)
            elif token.type == "hr":
                self._add("hr", line)
            elif "directive" in token.meta:
                self._directive(token.meta["directive"], token.content, token.meta["whole"], line)
            else:
                self._code(token.content, token.info, line)
        self.tags.pair()
        self.formulas.typeset()
        return self._open[0]

    def _add(self, tag: str, line: int, attributes: dict[str, str] | None = None) -> Element:
        element = SubElement(self._open[-1], tag, {"data-line": str(line), **(attributes or {})})
        element.tail = AtomicString("\n")
        if self._name:
            element.attrib["id"], self._name = self._name, ""
        return element

    def _write(self, element: Element, text: str, first_line: int) -> None:
        """Set the element's text, with tokens for the formulas and tags in it."""

        def replace(found: re.Match[str]) -> str:
            line = first_line + text.count("\n", 0, found.start())
            if found["alt"]:  # it is plain text
                return found[0]
            if found["role"]:
                return self._role(found, line)
            if found["equation"]:
                return self.formulas.refer(f"e{found['equation'][1:]}", found[0], line)
            if found["ticks"] and re.match(r"`\{(python|r|julia)\} ", found[0]):
                self.lines.notice(f"{found[0]} is not run. Cite a value as <%= name %>.", line)
            if re.fullmatch(r"\{\{< *pagebreak *>\}\}", found[0]):
                return self._raw(PAGE_BREAK)
            if found["destination"]:  # it may be a path from Windows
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

    def _role(self, found: re.Match[str], line: int) -> str:
        role, text = found["role"], found["role_text"]
        if role == "math":
            return self.formulas.add(text, False, line)
        if role == "eq":
            return self.formulas.refer(text, found[0], line)
        if (markup := restated(role, text, self._raw)) is None:
            self.lines.notice(f"The role {{{role}}} is not known, and shows as written.", line)
        return markup or found[0]

    def _paragraph(self, text: str, line: int) -> None:
        parent, element = self._open[-2:]
        is_first = parent[0] is element
        marker = re.match(r"\[!(\w+)\][+-]?[ ]*(.*)\n?", text)
        if is_first and parent.tag == "blockquote" and marker:
            parent.remove(element)
            parent.tag = "div"
            self._fill_box(parent, alert(marker[1].lower(), marker[2]), line)
            parent.append(element)
            text, line = text[marker.end() :], line + 1
        if is_first and parent.tag == "li" and (box := re.match(r"\[([ xX])\]\s", text)):
            parent.set("class", "task")
            text = self._checkbox(box[1] != " ") + text[3:]
        if element.tag in HEADINGS:
            text, attributes = split_attributes(text)
            element.attrib |= {"id": attributes.name} if attributes.name else {}
        if len(parent) > 1 and parent[-2].tag == "table" and self._captions_table(text, line):
            return
        if element.tag in ("p", BARE) and LABELLED_PICTURE.match(text):
            self._labelled_pictures(text, line)
            return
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

    def _labelled_pictures(self, text: str, line: int) -> None:
        """A paragraph for each, with its caption after it."""
        empty = self._open.pop()
        self._open[-1].remove(empty)
        for piece in re.split(r"\n(?=!\[)", text):
            captioned = LABELLED_PICTURE.sub(_with_caption, piece, count=1)
            self._write(self._add("p", line), captioned, line)
            line += piece.count("\n") + 1

    def _captions_table(self, text: str, line: int) -> bool:
        """Whether the paragraph is Pandoc's `: Caption {#tbl-name}`. If so, it joins its table."""
        caption, attributes = split_attributes(text)
        marker = re.match(r"(?:Table)?: +" if attributes.name else ": +", caption + " ")
        parent = self._open[-2]
        if marker and self._open[-1].tag == "p":
            table, figure = parent[-2:]
            parent.remove(table)
            figure.tag = "figure"
            figure.append(table)
            self._fill_box(
                figure, Box("table", caption[marker.end() :], name=attributes.name), line
            )
            return True
        return False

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

    def _box(self, box: Box, line: int) -> Element:
        if box.notice:
            self.lines.notice(box.notice, line)
        if box.kind == "hidden":
            return Element("div")  # which is in no tree
        tags = {"fold": "details", "figure": "figure", "table": "figure"}
        element = self._add(tags.get(box.kind, "div"), line)
        self._fill_box(element, box, line)
        return element

    def _fill_box(self, element: Element, box: Box, line: int) -> None:
        element.attrib |= {"id": box.name} if box.name else {}
        element.attrib |= {"open": ""} if box.is_open and box.kind == "fold" else {}
        if box.kind == "alert":
            element.set("class", f"alert alert-{box.colour}")
        elif element.tag == "figure":
            element.set("data-kind", box.kind)
        is_ours = any(box.heading == heading for _, heading in ALERTS.values())
        heading = self.language.say(box.heading) if is_ours and not box.title else box.heading
        if title := box.title or (heading and self.stash.hold(heading)):
            tags = {"details": "summary", "figure": "figcaption"}
            holder = SubElement(element, tags.get(element.tag, "p"))
            self._write(SubElement(holder, "strong") if holder.tag == "p" else holder, title, line)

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
                self.lines.notice("Code in Markdown is shown, and not run.", line)
            self._listing(
                body, argument if name in LISTINGS else name, options.get("caption"), line
            )
        else:
            self.lines.notice(f"The directive {{{name}}} is not known, and shows as code.", line)
            self._listing(whole, "", None, line)

    def _code(self, code: str, info: str, line: int) -> None:
        """The language may be written as python, python=, python:a.py or {.python}."""
        name = re.split(r"[^\w+#-]", info.strip().lstrip("{.= "))[0].lower()
        if name == "math":
            tex = code.strip().removeprefix("$$").removesuffix("$$")
            self._add("p", line).text = self.formulas.add(tex, True, line + 1)
            return
        if name == "mermaid":
            self._diagram(code, "", "", line)
            return
        if name in DIAGRAMS:
            self.lines.notice(f"This {name} diagram shows as code. Save it as a picture.", line)
            name = ""
        elif info.lstrip("{ ").startswith("="):
            self.lines.notice(f"This raw {name} shows as code.", line)
        values = read_attributes(info).values
        self._listing(code, name, values.get("lst-cap") or values.get("filename"), line)

    def _listing(self, code: str, language: str, title: str | None, line: int) -> None:
        if title:
            self._write(SubElement(self._add("p", line), "strong"), title, line)
        self._block(Code(self.stash.as_text(code).rstrip("\n") + "\n", language), line)

    def _diagram(self, source: str, caption: str, name: str, line: int) -> None:
        """Quarto gives the caption and the label in Mermaid's comments."""
        options = {k: unquoted(v) for k, v in re.findall(r"(?m)^\s*%%\| *([\w-]+):(.*)", source)}
        box = Box("figure", options.get("fig-cap", caption), name=options.get("label", name))
        depth = len(self._open)
        if box.title or box.name:
            self._open.append(self._box(box, line))
        self._listing(re.sub(r"(?m)^\s*%%\|.*\n", "", source), "mermaid", None, line)
        del self._open[depth:]

    def _block(self, node: nodes.Node, line: int) -> None:
        self._add("div", line, {"data-held": ""}).text = self.stash.hold(node)


def _with_plain_bars(span: re.Match[str]) -> str:
    """In a table, GitHub has a bar in code written as \\|."""
    return span[0].replace("\\|", "|") if span["ticks"] else span[0]


def _with_caption(picture: re.Match[str]) -> str:
    alt = re.sub(r"[\[\]`]", "", picture["caption"])
    return f"![{alt}]{picture['rest']} {picture['caption']}"
