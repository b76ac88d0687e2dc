"""TeX between dollar signs, turned into MathML before Markdown can misread it."""

import re
from difflib import get_close_matches

from markdown.preprocessors import Preprocessor
from math_core import LatexError, LatexToMathML

from generator.pages.fragments import BASELINE, POWER, plain_text
from generator.pages.languages import Prose
from generator.pages.stash import Piece, Stash

FORMULA = re.compile(
    r"""
      (?P<ticks>`+)(?:[^\n]|\n(?!\n))+?(?P=ticks)        # code stays as it is
    | \\[\\$]                                            # and so does \$
    | \$\$(?P<display>(?:\\.|[^$\\])+?)\$\$
    | (?<![A-Z])\$(?![\s$])(?P<inline>(?:\\.|[^$\\\n`]|\n(?!\n))+?)(?<!\s)\$(?!\d)
    | (?P<unclosed>\$\$)
    """,
    re.VERBOSE | re.DOTALL,
)
NUMBER = re.compile(r"[−<>]?[\d.∞]+(×10)?[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]*%?")
BROWSER_FIXES = {
    r"(<msu[pb]>)(<mo minsize[^/]*/mo>)": r"\1<mrow>\2</mrow>",  # or \bigr)^2 sinks
    "<mo>′": '<mo class="prime">′',  # the font's prime is raised already
}
COMMON_COMMANDS = """
    alpha beta gamma delta epsilon varepsilon eta theta lambda mu pi rho sigma tau phi omega Delta
    Lambda Sigma approx bar begin cdot dots end exp frac hat infty int left log mathbb mathbf mathrm
    nabla operatorname partial prod quad right sqrt sum text times top
"""
CONVERTER = LatexToMathML(fancy_error=False)


class Maths(Preprocessor):
    def __init__(self, prose: Prose, stash: Stash) -> None:
        self.prose, self.stash = prose, stash

    def run(self, lines: list[str]) -> list[str]:
        return FORMULA.sub(self._typeset, "\n".join(lines)).split("\n")

    def _typeset(self, found: re.Match[str]) -> str:
        if found["unclosed"]:
            near = found.string[found.start() :].partition("\n")[0]
            raise self.prose.error("This $$ is never closed. Write \\$ for a dollar sign.", near)
        if not (source := found["display"] or found["inline"]):
            return found[0]
        tex = self.stash.replace(source, _as_tex)
        try:
            mathml = CONVERTER.convert_with_local_state(tex, displaystyle=bool(found["display"]))
        except LatexError as error:
            offset, _, problem = str(error).partition(": ")
            line = found[0].split("\n")[tex.encode()[: int(offset)].count(b"\n")]
            raise self.prose.error(f"Bad TeX: {problem} {_advice(problem)}", line) from error
        for old, new in BROWSER_FIXES.items():
            mathml = re.sub(old, new, mathml)
        if found["display"]:
            mathml = f'<span class="formula scrolls">{mathml}</span>'
        return self.stash.keep(plain_text(mathml), mathml, found[0])


def _as_tex(token: str, cited: Piece) -> str:
    """A cited number joins the formula. Anything else stays in the stash, as text."""
    if not NUMBER.fullmatch(cited.text):
        return rf"\text{{{token}}}"
    value = POWER.sub(lambda power: f"^{{{power[0].translate(BASELINE)}}}", cited.text)
    return "{" + value.replace("−", "-").replace("×", r"\times").replace("%", r"\%") + "}"


def _advice(problem: str) -> str:
    unknown = re.match(r'Unknown command "\\(\w+)', problem)
    nearest = get_close_matches(unknown[1], COMMON_COMMANDS.split(), n=1) if unknown else []
    return f"Did you mean \\{nearest[0]}?" if nearest else "Check its spelling and its braces."
