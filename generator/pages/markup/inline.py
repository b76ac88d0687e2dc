"""Python-Markdown, set up for the text within blocks as GitHub, HackMD and Typora write it."""

import re
import string
from collections.abc import Callable
from typing import NamedTuple, cast
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.smarty import SmartyExtension
from markdown.inlinepatterns import InlineProcessor
from markdown.util import HTML_PLACEHOLDER_RE, AtomicString

from generator.pages.markup.attributes import ATTRIBUTES, read_attributes

Maker = Callable[[re.Match[str]], Element | str | None]

BARE = "bare"  # the tag of an element that is left out around its contents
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


class Rule(NamedTuple):
    sign: str  # a text without it has no need of the rule
    priority: int  # Python-Markdown has 190 for code, 160 for links and 60 for emphasis
    pattern: str
    make: Maker  # gives None to leave the match as it is


class RuleProcessor(InlineProcessor):
    def __init__(self, rule: Rule) -> None:
        super().__init__(rule.pattern)
        self.make = rule.make

    def handleMatch(  # type: ignore[override]
        self, found: re.Match[str], _: str
    ) -> tuple[Element | str | None, int, int]:
        return self.make(found), found.start(), found.end()


class LinkProcessor(RuleProcessor):
    ANCESTOR_EXCLUDES = ("a",)  # a link can't hold another


class WithAttributes(InlineProcessor):
    """One of Python-Markdown's own patterns, which also takes any {#name width=50%} after it."""

    def __init__(self, inner: InlineProcessor) -> None:
        super().__init__(inner.pattern, inner.md)
        self.inner = inner

    def handleMatch(  # type: ignore[override]
        self, found: re.Match[str], text: str
    ) -> tuple[Element | str | None, int | None, int | None]:
        element, start, end = self.inner.handleMatch(found, text)
        after = re.compile(ATTRIBUTES).match(text, end or 0)
        if isinstance(element, Element) and after:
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
    renderer.references.update(links)
    patterns = renderer.inlinePatterns
    patterns.deregister("html")  # `spans.py` has taken the tags
    patterns.deregister("automail")
    if links:
        for name in ("reference", "image_reference"):  # with a space, [1] [2] is two links
            patterns[name].RE_LINK = re.compile(r"\[([^\]]*)\]")  # type: ignore[attr-defined]
    else:
        for name in BY_REFERENCE:
            patterns.deregister(name)
    for name, priority in (("link", 160), ("image_link", 150), ("image_reference", 140)):
        if name in patterns and ("){" in text or "]{" in text):
            patterns.register(WithAttributes(cast(InlineProcessor, patterns[name])), name, priority)
    for rule in RULES + CITATION_RULES if has_bibliography else RULES:
        if rule.sign in text:
            kind = LinkProcessor if rule.make in LINK_MAKERS else RuleProcessor
            patterns.register(kind(rule), rule.sign + rule.pattern, rule.priority)
    quotes, dashes, dots = "'" in text or '"' in text, "--" in text, "..." in text
    if quotes or dashes or dots:
        smarty = SmartyExtension(smart_quotes=quotes, smart_dashes=dashes, smart_ellipses=dots)
        smarty.extendMarkdown(renderer)
    return renderer


def render_inline(root: Element, renderer: Markdown) -> str:
    """The tree as HTML, with each address in `data-href` or `data-src`."""
    passes = renderer.treeprocessors
    for name, sign in (("inline", MARKDOWN_SIGN), ("smarty", SMARTY_SIGN)):
        if name in passes:
            for element in root.iter():
                element.text = _offered(element.text, sign)
                element.tail = _offered(element.tail, sign)
            passes[name].run(root)
    passes["unescape"].run(root)
    for element in root.iter():
        element.attrib = {
            f"data-{name}" if name in ("href", "src") else name: HTML_PLACEHOLDER_RE.sub("", value)
            for name, value in element.attrib.items()
        }
    html = re.sub(f"</?{BARE}[^>]*>", "", renderer.serializer(root))
    for postprocessor in renderer.postprocessors:
        html = postprocessor.run(html)
    return html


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


def _bare_key(found: re.Match[str]) -> Element:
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
    text = found.string[: found.start()]
    opened: list[int] = []  # the length of each run of stars that is still to close
    for run in re.finditer(r"\*+", text):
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


LINK_MAKERS = (_link, _mail, _refers, _bare_key)
MARKED = r"(?<![A-Za-z\d=)\]])==(?![\s=>])(.+?)(?<![\s=])==(?![A-Za-z\d=])"
INSERTED = r"(?<![A-Za-z\d+])\+\+(?![\s+])(.+?)(?<![\s+])\+\+(?![A-Za-z\d+])"
# A rule is tried only on text that MARKDOWN_SIGN matches.
RULES = [
    Rule("\\\n", 175, r"\\\n", lambda _: Element("br")),
    Rule("![[", 174, r"!\[\[([^\]|]+)(\|\w+)?\]\]", _embed),
    Rule("[^", 173, r"\[\^([^\]\s]+)\](?!\()", _footnote),
    Rule("^[", 172, r"(?<!\[)\^\[((?:[^\[\]]|\[[^\]]*\])+)\](?!\()", _note),
    Rule("]{", 135, rf"\[([^\[\]]*)\]((?=\{{ *(?:[#.]|style=)){ATTRIBUTES})", _span),
    Rule("=", 116, r"\[(name|time|color)=([^\]]+)\]", _signature),
    Rule("://", 115, rf"(?<![A-Za-z\d/@.])https?://{REST_OF_ADDRESS}", _link),
    Rule("www.", 115, rf"(?<![A-Za-z\d/@.])www\.{REST_OF_ADDRESS}", _link),
    Rule("@", 114, f"<(?:mailto:)?({EMAIL})>", _mail),
    Rule("@", 113, rf"(?<![A-Za-z\d._+/:-])({EMAIL})", _mail),
    Rule("@", 112, rf"(?<![A-Za-z\d/])(\[)?@(?P<label>{LABEL})(?(1)\])", _refers),
    Rule("*", 75, r"(?<=[^\s*(\[（「])\*+(?=[,;)\]，。、；）]|[.:/](?!\w)|/\d)", _stars),
    Rule(":", 70, r"(?<![A-Za-z\d:]):([a-z][a-z\d_]+|\+1|100):", _emoji),
    Rule("--", 85, r"(?<![^\s(])--(?=[A-Za-z])", lambda _: "&#45;&#45;"),  # --option has no dash
    # Each is narrow enough to leave a==1, C++, 1~5 and 2^3^4 alone.
    Rule("~~", 65, r"(?<!~)~~(?![\s~])(.+?)(?<!\s)~~", _styled("del")),
    Rule("==", 65, MARKED, _styled("mark")),
    Rule("++", 65, INSERTED, _styled("ins")),
    Rule("~", 65, r"(?<=[A-Za-zα-ω])~([A-Za-z\d]{1,3})~", _styled("sub")),
    Rule("^", 65, r"(?<=\w)\^([A-Za-z\d+-]{1,4})\^(?![A-Za-z\d({])", _styled("sup")),
]
CITATION_RULES = [
    Rule("@", 171, r"(?<!!)\[((?:[^\[\]@]*[\s;])?-?@\w[^\[\]]*)\](?!\()", _cites),
    Rule("@", 111, r"(?<![A-Za-z\d/\[])@(?a:\w(?:[\w:./+-]*\w)?)", _bare_key),
]
