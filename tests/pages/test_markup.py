"""Markdown written for GitHub, HackMD, Typora or Jupyter reads as it does there."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from generator.errors import ReportError
from generator.pages.markup import render_markdown

COMMONMARK = MarkdownIt().enable(["table", "strikethrough"])


def outline(html):
    """The tags that give structure, and the words between them."""
    html = re.sub(r"</?(div|span)\b[^>]*>", "", re.sub(r"(</?)s>", r"\1del>", html))
    return re.findall(r"</?\w+|\w+", re.sub(r"(<\w+) [^>]*", r"\1", html))


def without_maths(html):
    return re.sub(r"(?s)<math.*?</math>", "M", html)


@pytest.mark.parametrize(
    "text",
    [
        "Steps:\n1. a\n2. b",
        "Things:\n- a\n- b\n\nAfter.",
        "It was in\n2023. Then it ended.",
        "Results:\n| a | b |\n|---|--:|\n| 1 | 2 |",
        "| Price ($) | Cost ($) |\n|-|-|\n|5$|6$|",
        "- a\n  - b\n    - c\n  - d\n- e",
        "- a\n    - b\n- c\nlazy\n- d",
        "1. a\n   - b\n   - c\n2. d\n\n   more\n\nAfter.",
        "1. a\n\n   ```python\n   w = 1\n   ```\n\n2. b",
        "1. Load\n\n   More.\n2. Fit\n3. Plot",
        "> Note:\n> - a\n> - b",
        "1) one\n2) two",
        "Code:\n\n    - a\n      - b",
        "```\nnot\n- a\n  - list\n```",
        "a ~~b~~ c ~d~",
        "Method\n---\ntext\\\nmore",
        "#1 is best",
        "[a][b] and [b]\n\n[B]: https://example.org",
    ],
)
def test_structure_matches_commonmark(text):
    assert outline(render_markdown(text)) == outline(COMMONMARK.render(text))


@pytest.mark.parametrize(
    "text",
    [
        "p < 0.05*, p < 0.01**, p < 0.001***",
        "(0.5*) and (0.1*); w*, b* and *a*.",
        "0.05*/0.01**/0.001***",
        "**a**, *b*, c; **d *e***, *f **g** h*, **0.5***, **.5**",
        "[1] [2] [1][2]\n\n[1]: https://a.org\n[2]: https://b.org",
    ],
)
def test_stars_and_links_match_commonmark(text):
    assert render_markdown(text) == COMMONMARK.render(text).strip()


@pytest.mark.parametrize(
    "text",
    [
        "<div>" * 2000 + "a" + "</div>" * 2000,
        "".join(f"{'  ' * depth}- a\n" for depth in range(60)),
        ">" * 200 + " a",
        ":::info\n" * 2000,
    ],
    ids=["tags", "list", "quote", "boxes"],
)
def test_deep_nesting_is_refused(write, text):
    with pytest.raises(ReportError, match=r"en\.md:\d+: The text is nested too deeply"):
        write(text)


def test_a_list_forty_deep_keeps_every_item(write):
    text = "".join(f"{'  ' * depth}- a\n" for depth in range(40))
    assert write(text).parts[0].text.count("<li>") == 40


def random_blocks(draw, depth):
    """Lines of Markdown as (ours, the oracle's), which has an M for each formula."""

    def same(*lines):
        return [(line, line) for line in lines]

    def indented(lines, first, rest):
        return [
            tuple((rest if index else first) + text if text is not None else None for text in pair)
            for index, pair in enumerate(lines)
        ]

    lines = []
    for _ in range(draw.randint(1, 3)):
        word = f"w{draw.randrange(1000)}"
        kind = draw.choice("ptfmih" + "llq" * (depth > 0))
        if kind == "p":
            lines += same(f"{word} *a* **b** `c`", "more")[: draw.randint(1, 2)]
        elif kind == "h":
            lines += same(f"### {word}")
        elif kind == "t":
            lines += [
                *same("| a | b |", "|---|:-:|"),
                (f"| $P(a|b)$ | {word} |", f"| M | {word} |"),
            ]
            lines += same("")
        elif kind == "f":
            fence = draw.choice(["```", "~~~"])
            lines += same(fence + draw.choice(["", "python"]), f"- {word}", "", "# $a$ $$", fence)
        elif kind == "i":
            lines.append((f"{word} $a_1 * b_2 * c$", f"{word} M"))
        elif kind == "m":
            rows = draw.sample(["- a", "+ b", "=", "> c", "1. d", "x_1 * y_1 * z"], 3)
            lines += [("$$", "M"), *((row, None) for row in [*rows, "$$"])]
        elif kind == "q":
            lines += indented(random_blocks(draw, depth - 1), "> ", "> ") + same("")
        else:
            marker = draw.choice(["- ", "* ", "1. ", "1) ", "-   "])
            for _ in range(draw.randint(1, 3)):
                item = same(word) + random_blocks(draw, depth - 1)
                lines += indented(item, marker, " " * len(marker))
        lines += same("") * draw.randint(0, 1)
    return lines


def test_random_nested_blocks_match_commonmark():
    draw = random.Random(0)
    for _ in range(150):
        sides = zip(*random_blocks(draw, 3), strict=True)
        ours, theirs = ("\n".join(line for line in side if line is not None) for side in sides)
        html = without_maths(render_markdown(ours))
        assert outline(html) == outline(COMMONMARK.render(theirs)), ours


@pytest.mark.parametrize("info", ["python=", "python=12", "{python}", "{.python}", "Python:a.py"])
def test_a_fence_names_its_language_in_many_ways(info):
    assert '<pre><code><span class="k">def</span>' in render_markdown(f"```{info}\ndef f(): 1\n```")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("a<br>b<sub>1</sub> <KBD>c</KBD>", "<p>a<br>b<sub>1</sub> <kbd>c</kbd></p>"),
        ("<center>**a**</center>", "<center><strong>a</strong></center>"),
        ('<b onclick="f()" data-note="1" class="bar">a</b>', "<p><b>a</b></p>"),
        ("<font color=red>a\n\nb", '<p><font color="red">a</font></p>\n<p>b</p>'),
        ("<center>a\n\nb", "<center>a</center>\n<p>b</p>"),
        ("</div>\na", "<p>\na\n</p>"),
        ('<a href="javascript:f()">a</a>', "<p><a>a</a></p>"),
        (
            "==a== ++b++ H~2~O x^2^",
            "<p><mark>a</mark> <ins>b</ins> H<sub>2</sub>O x<sup>2</sup></p>",
        ),
        (":tada: `&lt;`", "<p>🎉 <code>&amp;lt;</code></p>"),
        ("a -- b, `c` --lr", "<p>a – b, <code>c</code> --lr</p>"),
        ("<aside>**a**</aside>", '<div class="alert"><strong>a</strong></div>'),
        ("<div nowrap>a</div>", "<div>a</div>"),
        ("<center>\n\n    <b>a</b>\n</center>", "<center>\n<b>a</b>\n</center>"),
        ("##Method", "<h2>Method</h2>"),
        ("a\n\n#Model\n\n#include x", "<p>a</p>\n<h2>Model</h2>\n<p>#include x</p>"),
        ("Bias\n: An error", "<dl><dt>Bias</dt><dd>An error</dd></dl>"),
        ("$a$\n$b$", "<p><math><mi>a</mi></math><br><math><mi>b</mi></math></p>"),
        ("###### tags: a\nb\nc<br>\nd", "<p>tags: a</p>\n<p>b<br>c<br>d</p>"),
        ('a\nb <b style="zoom:1">c</b>', '<p>a<br>b <b style="zoom:1">c</b></p>'),
        ("Name: Lin\nID: 42", "<p>Name: Lin<br>ID: 42</p>"),
        (
            "見https://a.org/b_c_d。",
            '<p>見<a href="https://a.org/b_c_d">https://a.org/b_c_d</a>。</p>',
        ),
        ("(www.a.org/b).", '<p>(<a href="https://www.a.org/b">www.a.org/b</a>).</p>'),
        (
            r"[w](https://a.org/Bias_\(statistics\)) https://a.org/Student's_t's.",
            '<p><a href="https://a.org/Bias_(statistics)">w</a> '
            """<a href="https://a.org/Student's_t's">https://a.org/Student's_t's</a>.</p>""",
        ),
        ("**提示：**先，顯著*，很顯著**。", "<p><strong>提示：</strong>先，顯著*，很顯著**。</p>"),
        ("lin@a.org", '<p><a href="mailto:lin@a.org">lin@a.org</a></p>'),
        ("[https://a.org](https://b.org)", '<p><a href="https://b.org">https://a.org</a></p>'),
    ],
)
def test_html_and_the_editors_own_marks(text, html):
    assert re.sub(r"\s*<br>\s*", "<br>", render_markdown(text)).strip() == html


@pytest.mark.parametrize(
    "text",
    [
        "$ 5 or $ 6",
        "$5 for my_var and $6",
        "Prices are $, $$ or $$$.",
        "List<int> and Maybe<a> in a <table>",
        "a<b and c>d",
        "The token <s> opens it.",
        "[@name] and [^a-z]",
        "C++ and C++, a==1 and b==2, 1~5，6~10, 2^3^4 at 10:30:00",
        "x %<% y",
    ],
)
def test_what_only_looks_like_markup_is_text(draft, text):
    shown = re.sub("</?(p|span)>", "", draft.shows(text))
    assert shown == text.replace("<", "&lt;").replace(">", "&gt;")


@pytest.mark.parametrize(
    "text",
    [
        "> [!TIP]\n> - a",
        "!!! tip\n\n    - a",
        ":::success Tip\n- a\n:::",
        "::: {.callout-tip} Tip\n- a\n:::",
    ],
)
def test_an_alert_is_a_titled_box(text):
    html = render_markdown(f"{text}\n\nAfter.")
    assert html.startswith('<div class="alert alert-success"><p><strong>Tip</strong></p>')
    assert re.search(r"<li>a\s*</li>\s*</ul>\s*</div>\s*<p>After", html)


def test_a_task_has_a_checkbox():
    html = render_markdown("- [x] a\n- [ ] b")
    assert re.findall(r"<input[^>]*?(?:(checked)=..)? aria[^>]*> (\w)", html) == [
        ("checked", "a"),
        ("", "b"),
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_folded_answer_holds_markdown_maths_and_cited_values(draft, gap):
    blocks = ['<details class="answer">', "<summary>Why $x$?</summary>", "**<%= seed %>**", "- $y$"]
    page = without_maths(draft.shows(gap.join([*blocks, "</details>", "After."])))
    assert page.startswith('<details class="answer">')
    shape = [word for word in outline(page) if word not in ("<p", "</p")]
    assert " ".join(shape) == (
        "<details <summary Why M </summary <strong 0 </strong <ul <li M </li </ul </details After"
    )


def test_a_comment_is_not_published_nor_read(draft):
    text = (
        "a <!-- $\\Amy$ <%= gone %>\n\nfirst --> b `<!-- c -->`\n\n<!--\n```\n-->\n\n    <!-- d -->"
    )
    page = draft.shows(text)
    assert page.startswith("<p>a  b <code>&lt;!-- c --&gt;</code></p>")
    assert "&lt;!-- d --&gt;" in page
    assert draft.error(f"{text}\n\n<%= gone %>").startswith("one/en.md:13: ")


def test_an_unclosed_comment_is_not_published(draft):
    assert draft.error("a\n\n<!-- b\n\n- c").startswith("one/en.md:5: This comment is never closed")


def test_an_address_may_lack_its_scheme(write):
    assert 'href="https://www.a.org/b"' in write("[a](www.a.org/b)").parts[0].text


def test_a_lone_text_shows_template_tags_in_code(write, folder):
    article = write("`<%= a %>` <%= seed %>\n\n```html\n<% b %>\n```", document=folder / "en.md")
    assert re.sub("<[^>]*>", "", article.parts[0].text).split() == (
        ["&lt;%=", "a", "%&gt;", "0", "&lt;%", "b", "%&gt;"]
    )


def test_what_is_not_rendered_gets_a_notice_with_its_line(write):
    loop = "<% for n in [1, 2, 3] %>\nLine <%= n %>\n<% endfor %>\n\n"
    article = write(loop + "```plantuml\nA --> B\n```\n\n<iframe></iframe>\n\n$ x $ {%youtube a %}")
    assert [line for line, _ in article.notices] == [5, 9, 11, 11]
    assert "A --&gt; B" in article.parts[0].text


@pytest.mark.parametrize(
    "text",
    [
        *("==a==", "++a++", "~~a~~", "H~2~O", "19^th^", ":smile:", "_a_", "it's", "a--b", "a..."),
        *("www.example.org", "https://example.org", "a@example.org"),
    ],
)
def test_a_paragraph_is_not_skipped_for_having_only_one_mark(text):
    assert render_markdown("a") == "<p>a</p>"
    assert render_markdown(text).unescape() != f"<p>{text}</p>"
