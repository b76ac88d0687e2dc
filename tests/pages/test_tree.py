"""An article keeps its tree, and all that needs to know of the prose asks the parser."""

import base64
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from support import markdown, notebook

from generator.errors import ReportError
from generator.pages.article.scanning import explored_figures, language_of, linked_files
from generator.pages.article.sources import Prose
from generator.pages.languages.parity import check_parity, sections_of
from generator.pages.markup.nodes import Code, Formula, Value, walk


def nodes_of(article, kind):
    return [node for node in walk(article.tree.blocks) if isinstance(node, kind)]


def test_the_tree_has_typed_nodes(write):
    article = write("# Seed <%= seed %>\n\n- <%= 1e-7 %>, $x$\n\n```python\na = <%= seed %>\n```")
    assert article.tree.title == ["Seed ", Value("0", "0")]
    assert [value.text for value in nodes_of(article, Value)] == ["1.00×10⁻⁷"]
    assert nodes_of(article, Formula) == [Formula("x", False, "<math><mi>x</mi></math>")]
    assert nodes_of(article, Code) == [Code("a = 0\n", "python")]


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        (r"$\newcommand{\n}[2][2]{\|#2\|_#1}$ $\n{x} \n[1]{y}$", r"\|x\|_2 \|y\|_1"),
        (r"$\def\a#1{\cdot#1}\def\b{\a x}$ $\b$", r"\cdot x"),
        (r"$\let\old\beta \renewcommand\beta{\hat\old}$ $\beta$", r"\hat\beta"),
        (
            r"$\DeclareMathOperator*{\best}{best}$ $\best_x \R$",
            r"\operatorname*{best}_x \mathbb{R}",
        ),
        (
            r"$$a \label{e}$$ $$b \tag{式2} \label{式}$$ $\eqref{式}\ref{e}$",
            r"\text{(式2)}\text{(1)}",
        ),
        (r"$<%= 0.5 | percent %> + <%= 'a_b' %>$", r"{50\%} + \text{a\_b}"),
    ],
)
def test_a_formulas_tex_stands_alone(write, text, tex):
    assert nodes_of(write(text), Formula)[-1].tex == tex


def test_a_formula_keeps_its_numbers_apart(write):
    [formula] = nodes_of(write(r"\begin{align}a\label{a}\\b\notag\\c\tag{x}\end{align}"), Formula)
    assert (formula.tex, formula.numbers) == (
        r"\begin{align}a\\b\\c\end{align}",
        ("(1)", "", "(x)"),
    )


@pytest.mark.parametrize("tex", [r"\def\a{\a\a}\a", r"\newcommand{\a}[1]{#1}\a", r"\newcommand{a"])
def test_a_bad_macro_is_located(write, tex):
    with pytest.raises(ReportError, match=r"en\.md:2: Bad TeX"):
        write(f"a\n${tex}$")


def test_a_kept_article_loads_without_the_parser(write):
    code = "import pickle, sys; pickle.load(sys.stdin.buffer); sys.exit('markdown' in sys.modules)"
    kept = pickle.dumps(write("$x$"))
    assert subprocess.run([sys.executable, "-c", code], input=kept).returncode == 0
    assert nodes_of(pickle.loads(kept), Formula)


@pytest.mark.parametrize(
    ("original", "translation", "fault"),
    [
        (
            '<img src="table:a">',
            '\n<img src="table:b">',
            "shows table:b, but en.md:1 shows table:a",
        ),
        ("![][a]\n\n[a]: table:a", "![][a]\n\n[a]: table:b", "shows table:b"),
        ("A | B\n-|-\n![](table:a) | b", "A | B\n-|-\na | b", "shows nothing"),
        ("<h2>A</h2>", "甲", "The sections differ"),
        ("<% if a %>\n<%= b %>\n<% endif %>", "", "lacks <%= b %> of en.md:2"),
        ("## A\n![](table:a)", "<h2>甲</h2>\n<img src=table:a> `![](b.png)`", None),
        ("$<% if a %>5%<% endif %>$", "$$", None),
    ],
)
def test_the_translation_check_sees_what_the_page_would(original, translation, fault):
    texts = Prose(Path("en.md"), original), Prose(Path("zh-Hant.md"), translation)
    if fault is None:
        check_parity(*texts, sections_of)
    else:
        with pytest.raises(ReportError, match=fault):
            check_parity(*texts, sections_of)


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ('![](explorer:a) <img src="explorer:two/b">', {"one": {"a"}, "two": {"b"}}),
        ("`![](explorer:a)` <!-- ![](explorer:b) -->", {}),
        ("![](explorer:<%= name %>)", {"one": {"*"}}),
        ("![](explorer:<% if a %>b<% else %>c<% endif %>)", {"one": {"*"}}),
        ("![](explorer:<%= slug %>/a)", {"one": {"*"}, "two": {"*"}}),
    ],
)
def test_the_figures_for_sliders_are_known_before_the_run(text, figures):
    texts = {"one": {"en": Prose(Path(), text)}, "two": {"en": Prose(Path(), "")}}
    assert explored_figures(texts, slugs=texts) == figures
    assert explored_figures(texts, slugs=()) == {}


def test_linked_files_are_those_that_the_parser_finds():
    text = "![](a (1).png =30x) [b][b] <a href='c.csv'>c</a> `[d](d.csv)` [e](https://e.org)"
    found = linked_files(Prose(Path(), f"{text}\n\n[b]: b%20b.csv?raw=true"))
    assert found >= {"a (1).png", "b b.csv", "c.csv"}
    assert not found & {"d.csv", "https://e.org"}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "en"),
        ("# 王小明\n\n" + "The error falls as the degree grows. " * 3, "en"),
        ("# 作业一\n\n用 gradient descent 训练 linear model。", "zh-Hans"),
        ("結果\n\n~~~\n" + "import numpy\n" * 50 + "~~~\n" + r"\(\sin ab\) " * 50, "zh-Hant"),
        ("See below.\n\n    # 讀入資料", "en"),
    ],
)
def test_the_language_comes_from_the_running_text(text, language):
    assert language_of(text) == language


def pasted(key, written, colour):
    svg = base64.b64encode(f'<svg fill="{colour}"/>'.encode()).decode()
    return markdown(f"![](attachment:{written})", attachments={key: {"image/svg+xml": svg}})


def test_each_cell_shows_its_own_pasted_picture(draft):
    plain, encoded = "Screenshot (12).png", "Screenshot%20%2812%29.png"
    cells = [(plain, encoded, "red"), (encoded, encoded, "tan"), (plain, plain, "blue")]
    draft.in_chinese_too().with_notebook(*(pasted(*cell) for cell in cells))
    draft.write("one/zh-Hant.md", "".join(f"![](attachment:{cell[1]})\n\n" for cell in cells))
    for language in ("en", "zh-Hant"):
        files = [piece.split('"')[0] for piece in draft.text(language).split('src="../')[1:]]
        assert [(draft.site / file).read_text().split('"')[1] for file in files] == [
            colour for *_, colour in cells
        ]
    draft.write("one/hw.ipynb", notebook(markdown("![](attachment:a.png)")))
    assert "Markdown cell 1, line 1: The notebook holds no picture 'a.png'" in draft.error()


def test_a_fence_ends_with_its_cell(draft):
    page = draft.with_notebook(markdown("````\n```\na"), markdown("*b*")).text()
    assert page.endswith("a\n</code></pre></div>\n<p><em>b</em></p>")
