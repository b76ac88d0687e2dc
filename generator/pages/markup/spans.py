"""What is taken out of a block's text, because Python-Markdown would misread it.

Formulas become tokens, and HTML tags wait in Python-Markdown's own stash. MyST's roles are
restated in the Markdown or HTML that means the same.
"""

import re
from html import escape
from xml.etree.ElementTree import Element

from markdown.util import HtmlStash

from generator.pages.markup.lines import Lines
from generator.pages.markup.maths import FORMULA, Formulas
from generator.pages.markup.tags import TAG, Tags

SPAN = re.compile(
    rf"""(?=[`\\$<{{!\[\]@]|^[ ])  # one quick test rules out most places
    (?: {FORMULA.pattern}
      | {TAG}
      | \{{(?P<role>[a-z][\w:-]*)\}}(?P<role_ticks>`+)(?P<role_text>[^`].*?)(?P=role_ticks)
      | (?P<comment><!--)
      | (?P<alt>!\[(?:[^\[\]\\`]|\\.|\[[^\[\]]*\])*+(?=\][(\[]))
      | (?P<destination>\]\((?:\\[()]|[^()\s]|\([^()\s]*\))*+(?:\)|(?=[ ]["'])))
      | (?P<shortcode>\{{%[ ]?(?!raw|end)[a-z]+[ ][^\n]*?%\}} | \{{\{{<[ ][^\n]*?>\}}\}})
      | (?<![A-Za-z\d/\\])(?P<bracket>\[)?@(?P<equation>[Ee]q-(?a:[\w-]*\w))(?(bracket)\])
    )""",
    FORMULA.flags,
)
PAGE_BREAK = '<div style="page-break-after: always"></div>'
EMBEDDING_TAGS = {"audio", "button", "embed", "iframe", "link", "object", "script", "svg", "video"}
ROLE_TAGS = {
    **{name: name for name in ("code", "del", "kbd", "strong", "sub", "sup", "u")},
    "emphasis": "em",
    "literal": "code",
    "strike": "del",
    "subscript": "sub",
    "superscript": "sup",
    "underline": "u",
}


class Spans:
    def __init__(self, formulas: Formulas, html: HtmlStash, lines: Lines) -> None:
        self.formulas, self._lines = formulas, lines
        self._tags = Tags(html, lines.text)
        self._as_html = html.store

    def write(self, element: Element, text: str, first_line: int) -> None:
        """Set the element's text, with a stand-in for each span in it."""

        def replace(found: re.Match[str]) -> str:
            line = first_line + text.count("\n", 0, found.start())
            return self._stand_in(found, element, line)

        element.text = SPAN.sub(replace, text)

    def finish(self) -> None:
        """Once all the page's text is written."""
        self._tags.pair()
        self.formulas.typeset()

    def _stand_in(self, found: re.Match[str], element: Element, line: int) -> str:
        written = found[0]
        if found["alt"]:  # it is plain text
            return written
        if found["destination"]:  # it may be a path from Windows
            return written if "](#" in written else re.sub(r"\\(?![_*()])", "/", written)
        if found["role"]:
            return self._role(found["role"], found["role_text"], written, line)
        if found["equation"]:  # Quarto's @eq-name, or @Eq-name
            return self.formulas.refer(f"e{found['equation'][1:]}", written, line)
        if found["shortcode"]:
            return self._shortcode(written, line)
        if found["comment"]:  # GitHub hides all that follows, which may be private
            raise self._lines.error("This comment is never closed. End it with -->.", line)
        if found["tag"]:
            if found["tag"].lower() in EMBEDDING_TAGS and not found["slash"]:
                self._lines.notice(f"<{found['tag']}> is not allowed, and shows as text.", line)
            return self._tags.replace(found, element, line)
        if found["ticks"] and re.match(r"`\{(python|r|julia)\} ", written):
            self._lines.notice(f"{written} is not run. Cite a value as <%= name %>.", line)
        return self.formulas.replace(found, line)

    def _shortcode(self, written: str, line: int) -> str:
        """Quarto's {{< name >}}, or HackMD's {%name %}."""
        if re.fullmatch(r"\{\{< *pagebreak *>\}\}", written):
            return self._as_html(PAGE_BREAK)
        if re.match(r"\{% ?hackmd", written):
            self._lines.notice(f"{written} is left out. It loads a theme or a note.", line)
            return ""
        self._lines.notice(f"Nothing is embedded, so {written} shows as code.", line)
        return f"`{written}`"

    def _role(self, role: str, text: str, written: str, line: int) -> str:
        """MyST's {role}`text`."""
        if role == "math":
            return self.formulas.add(text, False, line)
        if role == "eq":
            return self.formulas.refer(text, written, line)
        if tag := ROLE_TAGS.get(role):
            return self._as_html(f"<{tag}>{escape(text)}</{tag}>")
        if role == "abbr" and (found := re.fullmatch(r"(?s)(.*?) *\((.*)\)", text)):
            return self._as_html(f'<abbr title="{escape(found[2])}">{escape(found[1])}</abbr>')
        if role in ("ref", "numref"):
            found = re.fullmatch(r"(?s)(.*?)\s*<([^<>]+)>", text)
            wording, label = found.groups() if found else ("", text)
            if wording and not re.search(r"%s|\{(number|name)\}", wording):
                return f"[{wording}](#{label})"
            shown = escape(f"{{{role}}}`{text}`")  # if nothing has the label
            return self._as_html(f'<a data-refers="{escape(label)}">{shown}</a>')
        if role.partition(":")[0] == "cite":
            keys = "; ".join(f"@{key.strip()}" for key in re.split("[,;]", text))
            return keys if role.startswith("cite:t") else f"[{keys}]"
        self._lines.notice(f"The role {{{role}}} is not known, and shows as written.", line)
        return written
