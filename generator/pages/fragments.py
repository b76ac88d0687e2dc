"""Small changes to pieces of our own HTML. Text in it is escaped, so every "<" starts a tag."""

import html
import re

from markupsafe import Markup, escape

from generator.text import SUPERSCRIPTS

POWER = re.compile("(?<=10)[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")
BASELINE = {raised: plain for plain, raised in SUPERSCRIPTS.items()}


def typeset(text: str) -> Markup:
    """Text as HTML, with powers of ten in the surrounding font."""

    def raised(power: re.Match[str]) -> str:
        return f"<sup>{power[0].translate(BASELINE).replace('-', '−')}</sup>"

    return Markup(POWER.sub(raised, str(escape(text))))


def plain_text(markup: str) -> str:
    text = re.sub(r"<[^>]*>", "", str(markup).replace("<sup>", "^"))
    return " ".join(html.unescape(text).split())


def unlinked(markup: str) -> Markup:
    """For text that goes inside another link."""
    return Markup(re.sub(r'(?s)<a href="[^"]*"[^>]*>(.+?)</a>', r"\1", str(markup)))


def prefixed(markup: str, prefix: str, links: bool = True) -> Markup:
    """Give anchors a prefix, so that several articles can share a page.

    So do the links to them, unless `links` is false. Those to notes and references always do.
    """
    if not prefix:
        return Markup(markup)
    # An id such as sine-fit.figure-1.a is in a drawing, and has a prefix already.
    ids = r'<(?:h\d|details|div|figure|img|li|p|span|sup|table) id="(?![\w-]+\.[\w-]+-\d+\.)'
    hrefs = '<a href="#' if links else r'<a href="#(?=fn\.|ref\.)'
    return Markup(re.sub(f"{ids}|{hrefs}", rf"\g<0>{prefix}", str(markup)))
