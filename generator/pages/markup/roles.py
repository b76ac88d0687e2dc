"""MyST's {role}`text`, restated in the Markdown and HTML that mean the same."""

import re
from collections.abc import Callable
from html import escape

ROLE = r"\{(?P<role>[a-z][\w:-]*)\}(?P<role_ticks>`+)(?P<role_text>[^`].*?)(?P=role_ticks)"
TAGS = {
    **{name: name for name in ("code", "del", "kbd", "strong", "sub", "sup", "u")},
    "emphasis": "em",
    "literal": "code",
    "strike": "del",
    "subscript": "sub",
    "superscript": "sup",
    "underline": "u",
}


def restated(role: str, text: str, raw: Callable[[str], str]) -> str | None:
    """None for a role that we don't know. `raw` keeps a piece of HTML from Markdown."""
    if role in TAGS:
        return raw(f"<{TAGS[role]}>{escape(text)}</{TAGS[role]}>")
    if role == "abbr" and (found := re.fullmatch(r"(?s)(.*?) *\((.*)\)", text)):
        return raw(f'<abbr title="{escape(found[2])}">{escape(found[1])}</abbr>')
    if role in ("ref", "numref"):
        found = re.fullmatch(r"(?s)(.*?)\s*<([^<>]+)>", text)
        wording, label = (found[1], found[2]) if found else ("", text)
        if wording and not re.search(r"%s|\{(number|name)\}", wording):
            return f"[{wording}](#{label})"
        return raw(f'<a data-refers="{escape(label)}">{escape(f"{{{role}}}`{text}`")}</a>')
    if role.partition(":")[0] == "cite":
        keys = "; ".join(f"@{key.strip()}" for key in re.split("[,;]", text))
        return keys if role.startswith("cite:t") else f"[{keys}]"
    return None
