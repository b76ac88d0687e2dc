"""The HTML that a page accepts from prose and from a notebook's outputs."""

import functools
import re
from collections import defaultdict

import nh3
from markupsafe import Markup


def _words(text: str) -> set[str]:
    return set(text.split())


BLOCK_TAGS = _words("""
    blockquote caption center col colgroup dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6
    hr li ol p pre section summary table tbody td tfoot th thead tr ul
""")
INLINE_TAGS = _words("""
    a abbr b big br cite code del em font i img ins kbd mark q rp rt ruby s samp small span strike
    strong sub sup tt u var wbr
""")
ATTRIBUTES = {
    "*": _words("align hidden lang style title"),
    "a": {"href"},
    "col": {"span"},
    "details": {"open"},
    "font": {"color", "size"},
    "img": _words("alt height src width"),
    "ol": {"start", "type"},
    "td": _words("colspan rowspan valign width"),
    "th": _words("colspan rowspan scope valign width"),
}
# Nothing that can load a file, or move an element over the rest of the page.
STYLES = _words("""
    background-color color font-size font-style font-weight text-align text-decoration
    vertical-align white-space width
""")
# An output may also play a recording, and lay itself out. `_checked` keeps addresses out of these.
RECORDING_TAGS = _words("audio source video")
OUTPUT_STYLES = STYLES | _words("""
    background background-image border border-bottom border-color border-left border-radius
    border-right border-top display font-family height line-height max-width padding
    padding-bottom padding-left padding-right padding-top
""")
HARMLESS_FUNCTIONS = re.compile(r"\b(linear-gradient|rgba?|hsla?)\(")
PLAYER = re.compile(r"(<(audio|video)\b[^>]*>)(.*?)</\2>", re.DOTALL)


def sanitise(html: str) -> Markup:
    """An output's HTML with no script, style sheet, class or id, and every tag closed."""

    clean = _cleaner().clean(_with_inline_styles(html))
    clean = PLAYER.sub(_without_fallback, clean)
    clean = re.sub(r"<table\b", '<div class="scrolls"><table', clean)
    return Markup(clean.replace("</table>", "</table></div>"))


def _without_fallback(player: re.Match[str]) -> str:
    """The text in a player is for browsers that have none."""
    opening, tag, within = player.groups()
    return f"{opening}{''.join(re.findall('<source[^>]*>', within))}</{tag}>"


def _with_inline_styles(html: str) -> str:
    """pandas' Styler colours each cell through its id, in a style sheet."""
    styles: dict[str, str] = defaultdict(str)
    for sheet in re.findall(r"<style[^>]*>(.*?)</style>", html, re.DOTALL):
        for rule in sheet.split("}"):
            selectors, _, declarations = rule.partition("{")
            for selector in selectors.split(","):
                styles[selector.strip()] += declarations.replace('"', "'") + ";"

    def styled(cell: re.Match[str]) -> str:
        style = styles[f"#{cell[2]}"]
        return f'{cell[1]} style="{style}"' if style else cell[1]

    return re.sub(r'(<t[dh]) id="([\w-]+)"', styled, html)


@functools.cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=BLOCK_TAGS | INLINE_TAGS | RECORDING_TAGS,
        clean_content_tags={"button", "script", "style", "svg", "title"},
        attributes=ATTRIBUTES | {tag: _words("loop src width") for tag in RECORDING_TAGS},
        set_tag_attribute_values={tag: {"controls": ""} for tag in ("audio", "video")},
        attribute_filter=_checked,
        filter_style_properties=OUTPUT_STYLES,
        url_schemes={"data", "http", "https", "mailto"},
        url_relative="deny",
        link_rel=None,
    )


def _checked(_: str, attribute: str, value: str) -> str | None:
    """A data: address is for a picture. In a link, it could hold a page with a script."""
    if attribute == "style":  # of CSS's functions, url() and others load a file
        rules = value.split(";")
        return ";".join(rule for rule in rules if "(" not in HARMLESS_FUNCTIONS.sub("", rule))
    is_bad_link = attribute == "href" and not value.lower().startswith(("http", "mailto:"))
    return None if is_bad_link else value
