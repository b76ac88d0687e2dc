import pytest
from math_core import LatexToMathML

from generator.pages.layout.search_text import lines_of


@pytest.mark.parametrize(
    ("tex", "typed"),
    [
        (r"\frac{a + b}{2}", "(a+b)/2"),
        (r"\frac{(a)(b)}{c}", "((a)(b))/c"),
        (r"x_i^2 < \sqrt{n + 1}", "x_i^2 < √(n+1)"),
        (r"e^{ab} + 10^{-3}", "e^(ab)+10^(−3)"),
        (r"\frac{1}{ab}", "1/(ab)"),
        (r"\sum_{i=1}^n f'(i)", "∑_(i = 1)^n f′(i)"),
        (r"\underbrace{a}_{\text{bias}}", "a_(bias)"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1 2; 3 4]"),
    ],
)
def test_a_formula_reads_as_it_would_be_typed(tex, typed):
    assert lines_of(LatexToMathML().convert_with_global_state(tex, displaystyle=True)) == [typed]


def test_rows_and_drawings_are_lines_without_tick_labels():
    table = "<table><tr><th>a</th>\n<td>10<sup>3</sup></td></tr><tr><td>&lt;b&gt;</td></tr></table>"
    drawing = (
        "<svg><style>*{fill:red}</style><text>0.5</text><text><tspan>loss</tspan></text></svg>"
    )
    assert lines_of(table + drawing) == ["a · 10^3", "<b>", "loss"]
