"""Markdown written for GitHub gives what GitHub's own rules would."""

import re

import pytest
from markdown_it import MarkdownIt


def outline(html):
    """The tags that give structure, and the words between them."""
    html = re.sub(r"</?(p|div|span|code)\b[^>]*>", " ", re.sub(r"(</?)s>", r"\1del>", html))
    return re.findall(r"</?\w+|\w+", re.sub(r"(<\w+) [^>]*", r"\1", html))


@pytest.mark.parametrize(
    "text",
    [
        "Steps:\n1. a\n2. b",
        "Things:\n- a\n- b\n\nAfter.",
        "It was in\n2023. Then it ended.",
        "Results:\n| a | b |\n|---|--:|\n| 1 | 2 |",
        "- a\n  - b\n    - c\n  - d\n- e",
        "- a\n    - b\n- c\nlazy\n- d",
        "1. a\n   - b\n   - c\n2. d\n\n   more\n\nAfter.",
        "1. a\n\n   ```python\n   w = 1\n   ```\n\n2. b",
        "Code:\n\n    - a\n      - b",
        "```\nnot\n- a\n  - list\n```",
        "a ~~b~~ c ~d~",
    ],
)
def test_structure_matches_commonmark(draft, text):
    expected = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    assert outline(draft.shows(text)) == outline(expected)


def test_a_comment_is_not_published(draft):
    page = draft.shows("a <!-- ask $\\Amy$\n\nfirst --> b `<!-- c -->`")
    assert page == "<p>a  b <code>&lt;!-- c --&gt;</code></p>"


def test_a_footnote_is_refused(draft):
    assert draft.error("a[^1]\n\n[^1]: b").startswith("one/en.md:5: There are no footnotes")
