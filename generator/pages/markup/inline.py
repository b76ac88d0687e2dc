"""Python-Markdown, set up for the text within blocks as GitHub, HackMD and Typora write it."""

import re
import string
from collections.abc import Callable
from typing import cast
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.smarty import SmartyExtension
from markdown.inlinepatterns import InlineProcessor
from markdown.util import AtomicString

from generator.pages.markup.attributes import ATTRIBUTES, read_attributes

Maker = Callable[[re.Match[str]], Element | str | None]

# Chinese text may follow with no space, so it is part of an address only after a delimiter.
REST_OF_ADDRESS = (
    r"[A-Za-z\d]"
    r"(?:(?<=[/=#])[^\W\x00-\x7f]+|\([\w%.,'-]*\)|'(?=\w)|[A-Za-z\d\-._~:/?#@!$&+,;=%])*"
    r"(?<![.,:;!?~])"
)
EMAIL = r"[A-Za-z\d._+-]+@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)*\.[A-Za-z]{2,}"
LABEL = r"(?:[Ff]ig|[Tt]bl|[Ss]ec|[Ll]st)-[\w-]*\w"  # Quarto's, of what @ refers to
BY_REFERENCE = ("reference", "image_reference", "short_reference", "short_image_ref")
# What a piece of text must hold for any of Markdown's patterns, or of SmartyPants', to match it.
MARKDOWN_SIGN = re.compile(r"[\\`*_\[<&~^@]|:\S|==|\+\+|--|www\.|  \n")
SMARTY_SIGN = re.compile(r"""['"]|--|\.\.\.""")


class Skipped(AtomicString):
    """Text that one pass has nothing to do with. Unlike code, it is offered to the next."""


class Pattern(InlineProcessor):
    def __init__(self, pattern: str, make: Maker) -> None:
        super().__init__(pattern)
        self.make = make

    def handleMatch(  # type: ignore[override]
        self, found: re.Match[str], _: str
    ) -> tuple[Element | str | None, int, int]:
        return self.make(found), found.start(), found.end()


class Address(Pattern):
    ANCESTOR_EXCLUDES = ("a",)


class WithAttributes(InlineProcessor):
    """One of Python-Markdown's own patterns, which also takes any {#name width=50%} after it."""

    def __init__(self, inner: InlineProcessor) -> None:
        super().__init__(inner.pattern, inner.md)
        self.inner = inner

    def handleMatch(  # type: ignore[override]
        self, found: re.Match[str], text: str
    ) -> tuple[Element | str | None, int | None, int | None]:
        element, start, end = self.inner.handleMatch(found, text)
        if isinstance(element, Element) and (after := re.compile(ATTRIBUTES).match(text, end or 0)):
            name, _, values = read_attributes(self.unescape(after[0]))
            known = {"id": name, "alt": values.get("fig-alt")}
            known |= {side: values.get(side) for side in ("width", "height")}
            element.attrib |= {key: value for key, value in known.items() if value}
            end = after.end()
        return element, start, end


def inline_renderer(
    text: str, links: dict[str, tuple[str, str]], has_bibliography: bool
) -> Markdown:
    """Every pattern is tried on every piece of the text, so it gets only those that it may need."""
    renderer = Markdown(output_format="html")
    renderer.ESCAPED_CHARS = list(string.punctuation)
    renderer.treeprocessors.deregister("prettify")
    patterns = renderer.inlinePatterns
    renderer.references.update(links)
    for name in ("html", "automail", *(() if links else BY_REFERENCE)):
        patterns.deregister(name)
    for name in ("reference", "image_reference") if links else ():  # [1] [2] is two links
        patterns[name].RE_LINK = re.compile(r"\[([^\]]*)\]")  # type: ignore[attr-defined]
    for name, priority in (("link", 160), ("image_link", 150), ("image_reference", 140)):
        if name in patterns and ("){" in text or "]{" in text):
            patterns.register(WithAttributes(cast(InlineProcessor, patterns[name])), name, priority)
    for sign, priority, pattern, make in PATTERNS + CITATIONS * has_bibliography:
        if sign in text:
            kind = Address if make in (_link, _mail, _refers, _names) else Pattern
            patterns.register(kind(pattern, make), sign + pattern, priority)
    quotes, dashes, dots = "'" in text or '"' in text, "--" in text, "..." in text
    if quotes or dashes or dots:
        smarty = SmartyExtension(smart_quotes=quotes, smart_dashes=dashes, smart_ellipses=dots)
        smarty.extendMarkdown(renderer)
    return renderer


def render_inline(root: Element, renderer: Markdown) -> None:
    passes = renderer.treeprocessors
    for name, sign in (("inline", MARKDOWN_SIGN), ("smarty", SMARTY_SIGN)):
        if name in passes:
            for element in root.iter():
                element.text = _offered(element.text, sign)
                element.tail = _offered(element.tail, sign)
            passes[name].run(root)
    passes["unescape"].run(root)


def _offered(text: str | None, sign: re.Pattern[str]) -> str | None:
    """A pass tries each of its patterns on every text that is not atomic, which is slow."""
    if not text or type(text) is AtomicString:
        return text
    return str(text) if sign.search(text) else Skipped(text)


def _element(tag: str, text: str, attributes: dict[str, str]) -> Element:
    element = Element(tag, attributes)
    element.text = text
    return element


def _styled(tag: str) -> Maker:
    return lambda found: _element(tag, found[1], {})


def _embed(found: re.Match[str]) -> Element:
    """Obsidian's ![[a.png|300]]."""
    return Element("img", src=found[1], alt=found[2] or "")


def _footnote(found: re.Match[str]) -> Element:
    return _element("sup", AtomicString(found[0]), {"data-note": found[1]})


def _note(found: re.Match[str]) -> Element:
    """HackMD's ^[note in place]."""
    return _element("span", found[1], {"data-note": f"^{found[1]}"})


def _signature(found: re.Match[str]) -> Element:
    """HackMD's [name=Lin] [time=Monday] [color=red], in a quote."""
    return _element("small", "" if found[1] == "color" else found[2], {})


def _cites(found: re.Match[str]) -> Element:
    return Element("a", {"data-cites": found[1]})


def _names(found: re.Match[str]) -> Element:
    """A bare @key. It keeps its text, in case the bibliography has no such key."""
    return _element("a", AtomicString(found[0]), {"data-cites": found[0]})


def _refers(found: re.Match[str]) -> Element:
    return _element("a", AtomicString(found[0]), {"data-refers": found["label"]})


def _span(found: re.Match[str]) -> Element:
    """Pandoc's [words]{.underline}."""
    attributes = read_attributes(found[2])
    if attributes.is_hidden:
        return Element("span")
    tags = {"underline": "u", "mark": "mark"}
    tag = next((tags[name] for name in attributes.classes if name in tags), "span")
    kept = {"id": attributes.name, "style": attributes.values.get("style", "")}
    return _element(tag, found[1], {name: value for name, value in kept.items() if value})


def _stars(found: re.Match[str]) -> str | None:
    """Stars that end a word, as in "p < 0.05*, p < 0.01**", are text unless they end emphasis."""
    opened: list[int] = []
    for run in re.finditer(r"\*+", text := found.string[: found.start()]):
        before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
        may_close, may_open = bool(opened and before.strip()), bool(after.strip())
        if may_close and (opened[-1] == len(run[0]) or not may_open):
            opened[-1] -= len(run[0])
            opened = [count for count in opened if count > 0]
        elif may_open:
            opened.append(len(run[0]))
    return None if opened else found[0]


def _link(found: re.Match[str]) -> Element:
    address = f"https://{found[0]}" if found[0].startswith("www.") else found[0]
    return _element("a", AtomicString(found[0]), {"href": address})


def _mail(found: re.Match[str]) -> Element:
    return _element("a", AtomicString(found[1]), {"href": f"mailto:{found[1]}"})


def _emoji(found: re.Match[str]) -> str | None:
    from rich.emoji import Emoji

    emoji = Emoji.replace(found[0])
    return None if emoji == found[0] else emoji


# A sign that the text must hold, a priority, a pattern, and what to make of a match.
PATTERNS: list[tuple[str, int, str, Maker]] = [
    ("\\\n", 175, r"\\\n", lambda _: Element("br")),
    ("![[", 174, r"!\[\[([^\]|]+)(\|\w+)?\]\]", _embed),
    ("[^", 173, r"\[\^([^\]\s]+)\](?!\()", _footnote),
    ("^[", 172, r"(?<!\[)\^\[((?:[^\[\]]|\[[^\]]*\])+)\](?!\()", _note),
    ("]{", 135, rf"\[([^\[\]]*)\]((?=\{{ *(?:[#.]|style=)){ATTRIBUTES})", _span),
    ("=", 116, r"\[(name|time|color)=([^\]]+)\]", _signature),
    ("://", 115, rf"(?<![A-Za-z\d/@.])https?://{REST_OF_ADDRESS}", _link),
    ("www.", 115, rf"(?<![A-Za-z\d/@.])www\.{REST_OF_ADDRESS}", _link),
    ("@", 114, f"<(?:mailto:)?({EMAIL})>", _mail),
    ("@", 113, rf"(?<![A-Za-z\d._+/:-])({EMAIL})", _mail),
    ("@", 112, rf"(?<![A-Za-z\d/])(\[)?@(?P<label>{LABEL})(?(1)\])", _refers),
    ("*", 75, r"(?<=[^\s*(\[（「])\*+(?=[,;)\]，。、；）]|[.:/](?!\w)|/\d)", _stars),
    (":", 70, r"(?<![A-Za-z\d:]):([a-z][a-z\d_]+|\+1|100):", _emoji),
    ("--", 85, r"(?<![^\s(])--(?=[A-Za-z])", lambda _: "&#45;&#45;"),  # an option, and no dash
    # Each is narrow enough to leave a==1, C++, 1~5 and 2^3^4 alone.
    ("~~", 65, r"(?<!~)~~(?![\s~])(.+?)(?<!\s)~~", _styled("del")),
    ("==", 65, r"(?<![A-Za-z\d=)\]])==(?![\s=>])(.+?)(?<![\s=])==(?![A-Za-z\d=])", _styled("mark")),
    ("++", 65, r"(?<![A-Za-z\d+])\+\+(?![\s+])(.+?)(?<![\s+])\+\+(?![A-Za-z\d+])", _styled("ins")),
    ("~", 65, r"(?<=[A-Za-zα-ω])~([A-Za-z\d]{1,3})~", _styled("sub")),
    ("^", 65, r"(?<=\w)\^([A-Za-z\d+-]{1,4})\^(?![A-Za-z\d({])", _styled("sup")),
]
CITATIONS: list[tuple[str, int, str, Maker]] = [
    ("@", 171, r"(?<!!)\[((?:[^\[\]@]*[\s;])?-?@\w[^\[\]]*)\](?!\()", _cites),
    ("@", 111, r"(?<![A-Za-z\d/\[])@(?a:\w(?:[\w:./+-]*\w)?)", _names),
]
