import re

import pytest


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


def test_a_bare_bar_in_a_cell_is_an_error(draft):
    error = draft.error("| a | b |\n|---|---|\n| $x$ P(C|x) | last |")
    assert error.startswith("one/en.md:5: This row has more cells")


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
