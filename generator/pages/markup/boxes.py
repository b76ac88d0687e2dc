"""What a ::: fence, an alert or a MyST directive asks for, in each tool's words."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from generator.pages.markup.attributes import ATTRIBUTES, Attributes, read_attributes, unquoted

# By GitHub's, Quarto's and MyST's names: the colour, which is HackMD's name, and the title.
ALERTS = {
    "note": ("info", "Note"),
    "tip": ("success", "Tip"),
    "important": ("info", "Important"),
    "warning": ("warning", "Warning"),
    "caution": ("danger", "Caution"),
    "attention": ("warning", "Attention"),
    "danger": ("danger", "Danger"),
    "error": ("danger", "Error!"),
    "hint": ("success", "Hint"),
    "seealso": ("info", "See also"),
    "exercise": ("info", "Exercise"),
    "solution": ("success", "Solution"),
}
ASIDES = {"admonition", "aside", "card", "epigraph", "margin", "sidebar", "tab-item", "topic"}
LAYOUTS = {"columns", "grid", "panel-tabset", "tab-set"}
ANSWERS = ("answer", "solution")  # a student version leaves out a box with such a name
NUMBERED = {"fig": "figure", "tbl": "table"}  # by what a label starts with


class Box(NamedTuple):
    kind: str  # "alert", "fold", "figure", "table", "plain" or "hidden"
    title: str = ""  # in Markdown
    heading: str = ""  # in English, for a box with no title of its own
    colour: str = ""
    name: str = ""  # for links
    is_open: bool = False
    notice: str = ""  # if it is not shown as its author meant
    is_answer: bool = False


class Directive(NamedTuple):
    name: str
    argument: str
    options: dict[str, str]
    start: int  # of its body, among its lines

    @property
    def label(self) -> str:
        return self.options.get("name") or self.options.get("label", "")


def alert(name: str, title: str) -> Box:
    colour, heading = ALERTS.get(name, ("info", name.capitalize()))
    return Box("alert", title, heading, colour)


def fenced_box(opening: str) -> Box:
    """From what follows the colons: HackMD's `info Title`, or Quarto's `{.callout-tip}`."""
    if found := re.fullmatch(rf"({ATTRIBUTES})\s*(.*?)[\s:]*", opening):
        return _quarto_box(found[1], found[2])
    found = re.fullmatch(r"\.?([\w-]+)\s*(.*?)(?:\s+:+)?", opening)
    name, title = (found[1].lower(), found[2]) if found else ("", opening)
    if name in ("spoiler", "details"):
        title, states = re.subn(r"""\{state=["']open["']\}\s*""", "", title)
        return Box("fold", title, is_open=states > 0)
    if name.startswith(("callout-", "column", "content-")) or name in {"hidden", *LAYOUTS}:
        return _quarto_box(f".{name}", title)
    colour = ALERTS[name][0] if name in ALERTS else name
    return Box("alert", title, colour=colour, is_answer=name in ANSWERS)


def _quarto_box(written: str, title: str) -> Box:
    attributes = read_attributes(written)
    box = _quarto_look(written, attributes, title)
    return box._replace(is_answer=_has_answer(attributes.classes))


def _quarto_look(written: str, attributes: Attributes, title: str) -> Box:
    name, classes, values = attributes
    title = title or values.get("title") or values.get("name", "")
    if attributes.is_hidden:
        return Box("hidden")
    for kind in (each.removeprefix("callout-") for each in classes):
        if kind in ALERTS:
            box = alert(kind, title)._replace(name=name)
            if "collapse" in values:
                return box._replace(kind="fold", is_open=values["collapse"] == "false")
            return box
    if kind := NUMBERED.get(name.partition("-")[0], ""):
        return Box(kind, name=name)
    if LAYOUTS.intersection(classes) or any(key.startswith("layout") for key in values):
        return Box("plain", name=name, notice=f"The parts of {written} show one below another.")
    if {"column", "content-hidden", "content-visible"}.intersection(classes) or name == "refs":
        return Box("plain", title)
    return Box("alert", title, name=name, notice=f"{written} shows as a plain box.")


def read_directive(name: str, argument: str, lines: list[str]) -> Directive:
    """Its options open its lines, as `:key: value`, or as `key: value` between two `---`."""
    lines = [line.strip() for line in lines]
    if lines[:1] == ["---"] and "---" in lines[1:]:
        start = lines.index("---", 1) + 1
    else:
        start = len(list(takewhile(re.compile(r":[\w-]+:").match, lines)))
    entries = (line.lstrip(":").partition(":") for line in lines[:start])
    return Directive(name, argument, {key: unquoted(value) for key, _, value in entries}, start)


def directive_box(directive: Directive) -> Box | None:
    """None for a directive that holds no Markdown, or that we don't know."""
    name, title, options, _ = directive
    classes = options.get("class", "").split()
    if name in ALERTS or name in ASIDES:
        known = next((each for each in (name, *classes) if each in ALERTS), "")
        box = alert(known, title)
    elif name in ("dropdown", "toggle"):
        box = Box("fold", title)
    elif name == "table":
        box = Box("table", title)
    elif name in LAYOUTS:
        box = Box("plain", notice=f"The parts of {{{name}}} show one below another.")
    else:
        return None
    return box._replace(
        kind="fold" if "dropdown" in classes or "toggle" in classes else box.kind,
        name=directive.label,
        is_open="open" in options,
        is_answer=_has_answer([name, *classes]),
    )


def _has_answer(names: Iterable[str]) -> bool:
    return any(name.removeprefix("callout-") in ANSWERS for name in names)
