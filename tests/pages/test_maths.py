import re

import pytest

from generator.errors import ReportError
from generator.pages.markup import render_markdown


@pytest.mark.parametrize(
    "tex", ["w^*, b^*", r"\hat{w}_{1}+\hat{b}_{2}", r"\frac{{a}}{b}", "x^{{2}}", "m << n", r"a\$b"]
)
def test_neither_markdown_nor_jinja_touches_a_formula(draft, tex):
    page = draft.shows(f"See ${tex}$ and ${tex}$ now.")
    assert re.sub("<math>.*?</math>", "M", page) == "<p>See M and M now.</p>"
    assert "<em>" not in page


@pytest.mark.parametrize("text", ["NT$30 or NT$50", "$5 and $10", "US$5, in US$.", "5$ or 6$"])
def test_prices_are_text(draft, text):
    assert draft.shows(text) == f"<p>{text}</p>"


def test_code_and_escaped_dollars_are_not_maths(draft):
    page = draft.shows("`$a$` \\$b\\$\n\n```\necho $a$b\n```\n\n    echo $c$d <i>")
    assert "<math" not in page
    assert all(text in page for text in ("<code>$a$</code> $b$", "echo $a$b", "$c$d &lt;i"))


def test_a_bar_in_a_formula_keeps_every_cell(draft):
    page = draft.shows("| a | b |\n|---|---|\n| $P(C|x)$ | last |")
    assert page.count("<td>") == 2
    assert "<td>last</td>" in page


def test_a_row_with_too_many_cells_loses_none(write):
    article = write("| a | b |\n|---|---|\n| P(C|x) | last |\n| 1 | 2 | 3 |")
    assert re.findall("<td>(.*?)</td>", article.parts[0].text) == ["P(C|x)", "last", "1", "2 | 3"]
    assert [line for line, _ in article.notices] == [4]


def test_bad_tex_is_located(draft):
    error = draft.error("Fine: $\\lambda$.\n\n<% set a = 1 %>\nNot: $<%= a %> \\lamda$.")
    assert error.startswith('one/en.md:6: Bad TeX: Unknown command "\\lamda". Did you mean')
    assert draft.error("$$\na +\n\\frac{b\n$$").startswith("one/en.md:")
    assert draft.error("a\n\n$$ b").startswith("one/en.md:5: This $$ is never closed")


def test_a_cited_number_joins_its_formula(draft):
    page = draft.shows("$a = <%= -2.5e-7 %>$")
    assert re.sub("<(?!msup)[^>]*>", "", page) == "a=−2.50×<msup>10−7"


def test_aligned_rows_and_bold_show_in_the_browser(draft, page):
    draft.shows("$$\\begin{aligned}a&=1\\\\bbb&=2\\end{aligned}$$\n\n$\\mathbf{Xw}$")
    page.goto((draft.site / "en/one.html").as_uri())
    upper, lower = (sign.bounding_box() for sign in page.locator("mtd mo").all())
    assert upper["x"] == pytest.approx(lower["x"], abs=0.5)
    assert lower["y"] > upper["y"] + upper["height"]
    assert page.locator("math").last.text_content() == "𝐗𝐰"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("模型的R$^2$很高，而$x$很小", "模型的RM很高，而M很小"),
        (r"a \(x^2\) \[1\]", "a M [1]"),
        (r"4m $\times$30, $5/$6", "4m M30, $5/$6"),
        (r"<p>\[\frac{1}{N}\]</p>", "M"),
        (r"so \[\sum x\] and \\[\sum y\\] in \[a\_b\]", "so M and M in [a_b]"),
        ("$$a=1$$$b$", "MM"),
        ("$$a$$ (MSE)", "M (MSE)"),
        ("\\[\nx\n\\]", "M"),
        ("\\begin{equation}\n\\begin{split}a&=b\\end{split}\n\\end{equation}", "M"),
    ],
)
def test_other_ways_to_mark_a_formula(draft, text, shown):
    assert re.sub("<[^>]*>", "", re.sub("<math.*?</math>", "M", draft.shows(text))) == shown


@pytest.mark.parametrize(("text", "message"), [("$95%$", "Write \\%"), (r"$\eqref{a}$", "label")])
def test_tex_that_would_vanish_is_refused(draft, text, message):
    assert re.match(f"one/en.md:3: .*{re.escape(message)}", draft.error(text))


def test_numbered_equations_count_on_and_stay_in_the_column(draft, page):
    first, second = r"\begin{align}a&=b\end{align}", r"\begin{equation}c\label{c}\end{equation}"
    draft.shows("\n\n".join([first, second, r"$$d \\ e \tag{9}$$", r"See $\eqref{c}$."]))
    page.goto((draft.site / "en/one.html").as_uri())
    assert page.locator("mtext").all_text_contents() == ["(1)", "(2)", "(9)", "(2)"]
    assert page.locator("math > mtable > mtr").count() == 4
    assert all(0 < box.bounding_box()["x"] < 1280 for box in page.locator("mi, mtext").all())


def typeset(text):
    """The formulas' characters, with a slash at the end of each row."""
    html = render_markdown(text)
    assert "<math" in html, html
    return re.sub(r"<[^>]*>|\s|&ApplyFunction;", "", html.replace("</mtr>", "/"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("> $$\n> c = 3\n> $$", "c=3"),
        ("- So $$\n  a\n  - b\n\n  =\n  c\n  $$ holds.", "Soa−b=cholds."),
        (r"$ \eta_1 $ and $x^2 $", "η1andx2"),
        ("```math\na\n```\n$`b`$", "ab"),
        ("$$\\newcommand{\\R}[1]{r#1}$$\n\n$\\R2$", "r2"),
        (r"$\DeclareMathOperator*{\best}{best}$ $\best_x$", "bestx"),
        (r"$\sum_\limits{i} \mathop{\max}\limits_{w}$", "∑imaxw"),
        (r"$\mbox{a_b if $c$}$", "a_bifc"),
        (r"\begin{eqnarray*}a&=&b\\c&=&d\end{eqnarray*}", "a=b/c=d/"),
        (r"$$\begin{aligned}a\\b\end{aligned}\tag{7}$$", "a/b/(7)/"),
        (r"$$\begin{aligned}a\tag{7}\\b\tag{8}\end{aligned}$$", "a(7)/b(8)/"),
        (r"$\eqref{e}$ $$a \label{e}$$", "(1)a(1)/"),
        (r"$$\begin{bmatrix}a\end{bmatrix} \\ b = 2$$", "[a/]/b=2/"),
        (r"\begin{equation}a \\ b\end{equation}", "a/b/(1)/"),
        (r"$$\large \color{#f00}{\sum_{\substack{i\\j}}}$$", "∑i/j/"),
        (r"$\color{darkgreen} \left< a \right> \textbf{\theta} \hspace{2px}$", "⟨a⟩θ"),
        (r"$$\widetilde a \tag{式1}$$", "a~(式1)/"),
        ("$$\na % why\n+ b\n$$", "a+b"),
        (r"$\text{50% of R^2}$", "50%ofRˆ2"),
        (r"$$\begin{align}a\\b\end{align}\tag{8}$$", "a/b/(8)/"),
        (r"$$a \tag{$\star$}$$ $$b \tag{1'}$$", "a(⋆)/b(1')/"),
        (r"$$a \label{e}$$ by \eqref{e}", "a(1)/by(1)"),
        (r"\\(a_1\\)", "a1"),
        (r"$\mathop{S}\limits^{n}_{i}$", "Sni"),
        (r"$$\mathop{E}_\mathrm x \mathop{F}^\frac12$$", "ExF12"),
        (r"$\operatorname{\mathbb{E}} \operatorname{f_1}$", "𝔼f1"),
        (r"$\newcommand{\n}[2][2]{#2_#1}$ $\n{x} \n[1]{y}$", "x2y1"),
        (r"$\begin{array}{@{}*{2}{c}@{\quad}}a&b\end{array}$", "ab/"),
        (r"$\left( a \\ \begin{matrix}b\\c\end{matrix} \right)$", "(ab/c/)"),
        (r"$\big{(} \textcolor{DarkBlue}{a} \Big{\}} \rule{0pt}{2ex} \unicode{x2124}$", "(a}ℤ"),
    ],
)
def test_tex_is_read_as_mathjax_reads_it(text, shown):
    assert typeset(text) == shown


def test_an_operators_limits_go_under_it_in_a_display():
    assert "<munder>" in render_markdown(r"$$\mathop{\arg\min}_w$$")
    assert "<munder>" not in render_markdown(r"$\mathop{\arg\min}_w$")


def test_the_numbers_of_uneven_rows_are_in_one_column():
    rows = render_markdown(r"\begin{align}a \\ b &= c & d\end{align}").split("<mtr>")[1:]
    assert [row.count("<mtd") for row in rows] == [5, 5]


def test_a_stray_percent_far_down_is_located(write):
    with pytest.raises(ReportError, match=r"en\.md:403: In TeX, %"):
        write("`$5%$` and $a$\n\n" * 200 + "$$\na =\n5%\n$$")
