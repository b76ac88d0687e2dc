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
ESTIMATOR = re.compile(r'class="sk-text-repr-fallback">\s*(<pre>.*?</pre>)', re.DOTALL)


def sanitise(html: str) -> Markup:
    """An output's HTML with no script, style sheet, class or id, and every tag closed."""
    if estimator := ESTIMATOR.search(html):  # scikit-learn's diagram is nothing without its CSS
        html = estimator[1]
    return Markup(scrolling_tables(_cleaner().clean(_with_inline_styles(html))))


def scrolling_tables(html: str) -> str:
    html = re.sub(r"<table\b", r'<div class="scrolls"><table', html)
    return html.replace("</table>", "</table></div>")


def _with_inline_styles(html: str) -> str:
    """pandas' Styler colours each cell through its id, in a style sheet."""
    styles: dict[str, str] = defaultdict(str)
    for sheet in re.findall(r"<style[^>]*>(.*?)</style>", html, re.DOTALL):
        for selectors, _, declarations in (rule.partition("{") for rule in sheet.split("}")):
            for selector in selectors.split(","):
                styles[selector.strip()] += declarations.replace('"', "'") + ";"
    return re.sub(r'(<t[dh]) id="([\w-]+)"', lambda c: f'{c[1]} style="{styles["#" + c[2]]}"', html)


@functools.cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags=BLOCK_TAGS | INLINE_TAGS,
        clean_content_tags={"script", "style", "title"},
        attributes=ATTRIBUTES,
        attribute_filter=_checked,
        filter_style_properties=STYLES,
        url_schemes={"data", "http", "https", "mailto"},
        url_relative="deny",
        link_rel=None,
    )


def _checked(_: str, attribute: str, value: str) -> str | None:
    """A data: address is for a picture. In a link, it could hold a page with a script."""
    is_bad_link = attribute == "href" and not value.lower().startswith(("http", "mailto:"))
    return None if is_bad_link else value
