"""Quarto's and MyST's syntax is rendered, or else shown whole with a notice."""

import re

import pytest
from support import markdown, words

TABLE = "| a |\n|-|\n| 1 |"


def shown(article):
    html = "".join(part.text for part in article.parts)
    return re.sub(r"\n", "", re.sub(r"(?s)<math.*?</math>", "M", html))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            "```{note}\n*a*\n```",
            '<div class="alert alert-info"><p><strong>Note</strong></p><p><em>a',
        ),
        (
            ":::{admonition} Mine\n:class: tip\n\na\n:::",
            'success"><p><strong>Mine</strong></p><p>a',
        ),
        ("```{dropdown} Why $x$?\n:open:\na\n```", '<details open=""><summary>Why <span'),
        ("````{hint}\n```\na\n```\n````", "<pre><code>a</code></pre></div></div><p>After"),
        ("- ```{tip}\n  a\n  ```\n- b", "<p>a</p></div></li><li>b"),
        ("::: {.callout-warning}\n## Mine\na\n:::", "<strong>Mine</strong></p><p>a</p></div>"),
        (
            '::: {.callout-tip title="A b" collapse="true"}\nc\n:::',
            "<details><summary>A b</summary>",
        ),
        ("::: callout-note\na\n:::", "<strong>Note</strong>"),
        ("a\n\n::: {.content-hidden}\nb\n:::", "<p>a</p><p>After"),
        ('a\n\n::: {.content-visible when-profile="key"}\nb\n:::', "<p>a</p><p>After"),
        ('::: {.content-visible when-format="html"}\nb\n:::', "<div><p>b</p></div>"),
        (
            "```{code-block} python\n:caption: a.py\n\npass\n```",
            'a.py</strong></p><div class="code',
        ),
        ("```{math}\n:label: e\na\n```", '<span class="formula scrolls">M'),
        ("H{sub}`2`O {math}`x` {abbr}`A (b c)`", 'H<sub>2</sub>O M <abbr title="b c">A</abbr>'),
        (
            '[a]{.underline} [b](https://b.org){target="_blank"}.',
            '<u>a</u> <a href="https://b.org">b</a>.',
        ),
        (
            "## A {#sec-a .unnumbered}\n## B {-}\n## C {k=3}",
            '"sec-a">A</h2><h2 id="b">B</h2><h2 id="c-k-3">',
        ),
        ("(mine)=\n## A\n## B\n(b)=\n\nc", '<h2 id="mine">A</h2><h2 id="b">B</h2><p>(b)=</p>'),
        (r"\@fig-a \@eq-a", "<p>@fig-a @eq-a</p>"),
        ("{{< pagebreak >}}", '<div style="page-break-after:always">'),
    ],
)
def test_it_is_rendered(write, text, html):
    article = write(f"{text}\n\nAfter.")
    assert html in shown(article)
    assert shown(article).endswith("<p>After.</p>")
    assert article.notices == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("```{toctree} Mine\n:glob:\na\n```", "```{toctree} Mine :glob: a ```"),
        ("{term}`a`", "{term} a"),
        ("{{< video a.mp4 >}}", "{{< video a.mp4 >}}"),
        ("`{python} a`", "{python} a"),
        ("```{python}\na\n```", "a"),
        ("```{=latex}\na\n```", "a"),
        ("::: {.panel-tabset}\n## A\nb\n:::", "A b"),
        ("::: {#thm-a}\nb\n:::", "b"),
        ("@fig-a", "@fig-a"),
        ("@eq-a", "@eq-a"),
        ("{numref}`a`", "{numref}`a`"),
    ],
)
def test_the_rest_is_shown_whole_with_a_notice(write, text, kept):
    article = write(f"Before.\n\n{text}")
    assert words("".join(part.text for part in article.parts)) == f"Before. {kept}"
    assert [line for line, _ in article.notices] == [3]


@pytest.mark.parametrize(
    ("reference", "labelled", "label"),
    [
        ("@fig-a", '![A *b*.](a.svg){#fig-a width=50% fig-alt="c"}', "Figure 1.2"),
        ("@fig-a", "![A *b*.](a.svg){#fig-a}\n![C.](a.svg){#fig-c}", "Figure 1.2"),
        ("[@Fig-a]", "::: {#fig-a}\n![](a.svg)\n\nA *b*.\n:::", "Figure 1.2"),
        ("{numref}`mine`", "```{figure} a.svg\n---\nname: mine\n---\nA *b*.\n```", "Figure 1.2"),
        ("[](#mine)", ":::{figure} a.svg\n:label: mine\n\nA *b*.\n:::", "Figure 1.2"),
        (
            "@fig-a",
            "```{mermaid}\n%%| label: fig-a\n%%| fig-cap: A *b*.\ngraph TD\nx\n```",
            "Figure 1.2",
        ),
        ("@tbl-a", f"{TABLE}\n\n: A *b*. {{#tbl-a}}", "Table 1.1"),
        ("@tbl-a", f"{TABLE}\n: A *b*. {{#tbl-a}}", "Table 1.1"),
        ("{numref}`a`", f"```{{table}} A *b*.\n:name: a\n{TABLE}\n```", "Table 1.1"),
    ],
)
def test_a_label_is_numbered_and_referred_to(draft, reference, labelled, label):
    draft.write("one/a.svg", "<svg/>")
    page = draft.shows(f"見{reference}所示\n\n![](a.svg)\nFirst.\n\n{labelled}")
    anchor = re.match(f'<p>見<a href="#(.*?)">{label}</a>所示</p>', page)[1]
    assert re.search(f'(?s)<figure id="{anchor}".*<b>{label}</b> A <em>b</em>\\.', page)


def test_the_pictures_of_a_figure_are_lettered(draft):
    draft.write("one/a.svg", "<svg/>")
    pictures = "![L.](a.svg){#fig-l}\n![R.](a.svg){#fig-r}"
    page = draft.shows(
        f"@fig-r\n\n::: {{#fig-both}}\n{pictures}\n\nBoth.\n:::\n\n![](a.svg)\nNext."
    )
    assert words(page) == "Figure 1.1 (b) (a) L. (b) R. Figure 1.1 Both. Figure 1.2 Next."


def test_a_myst_image_is_a_picture(write, folder):
    (folder / "a.svg").write_text("<svg/>")
    html = shown(write("```{image} a.svg\n:alt: A.\n:width: 30px\n```"))
    assert '<img alt="A." style="width:30px" src="../files/one/a.svg">' in html


def test_sections_and_equations_are_referred_to(write):
    headings = "## A {#sec-a}\n(b)=\n## B"
    equations = "$$c$$ {#eq-c}\n\n$$d$$ (d-2)"
    article = write(f"@sec-a, {{ref}}`b`, @eq-c, {{eq}}`d-2`\n\n{headings}\n{equations}")
    assert re.sub("<[^>]*>", "", article.parts[0].text) == "A, B, (1), (2)"
    assert article.notices == []


def test_a_cells_figure_is_referred_to(draft):
    code = (
        "#| label: fig-loss\n#| fig-cap: Loss\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    )
    page = draft.with_notebook(markdown("See @fig-loss, [here](#fig-loss)."), code).text()
    anchor = re.match(r'<p>See <a href="#(.*?)">Figure 1.1</a>, <a href="#\1">here', page)[1]
    assert f'<figure id="{anchor}"' in page
