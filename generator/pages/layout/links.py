"""Links to the site's other pages, from a page that holds some of them or that travels alone."""

import re
from collections.abc import Collection
from urllib.parse import quote

from markupsafe import escape

from generator.pages.layout.inlining import ADDRESS, resolve

LINK = re.compile(r"<a\b[^>]*>")
CHAPTER_LINK = re.compile(r'<a href="\.\./([\w-]+)/([\w-]+)\.html(?:#([^"]*))?"')


def linked_within(page: str, code: str, slugs: Collection[str], is_prefixed: bool = True) -> str:
    """A link to one of `slugs`, which this page holds in the language `code`, stays on the page.

    `is_prefixed` says whether each chapter's anchors start with its slug here.
    """

    def within(link: re.Match[str]) -> str:
        language, slug, anchor = link.groups()
        if language != code or slug not in slugs:
            return link[0]
        names = [slug, anchor] if is_prefixed else [anchor]
        return f'<a href="#{".".join(filter(None, names))}"'

    return CHAPTER_LINK.sub(within, page)


def hosted_address(base_url: str, name: str, anchor: str) -> str:
    return f"{base_url.rstrip('/')}/{quote(name)}#{anchor}".removesuffix("#")


def linked_to_host(page: str, path: str, base_url: str, keeps_downloads: bool = False) -> str:
    """A link from the page at `path` goes to where the site is hosted, or else is only text."""

    def hosted(address: re.Match[str]) -> str:
        name, anchor = resolve(address[2], path)
        if keeps_downloads and not name.endswith(".html"):
            return address[0]
        return f'href="{escape(hosted_address(base_url, name, anchor))}"' if base_url else ""

    return LINK.sub(lambda link: ADDRESS.sub(hosted, link[0]), page)
