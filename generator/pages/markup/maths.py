"""TeX between dollar signs, turned into MathML before Markdown can misread it."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import NamedTuple

from math_core import LatexError, LatexToMathML

from generator.pages.fragments import BASELINE, POWER, plain_text
from generator.pages.markup.lines import Lines
from generator.pages.markup.macros import MACROS, Defaults
from generator.pages.markup.stash import Piece, Stash
from generator.pages.markup.tex import standard, with_names_restored

CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
FORMULA = re.compile(
    CODE_SPAN  # code stays as it is, and so does \$
    + r"""
    | \\\\\((?P<doubled>(?:(?!\\\\\().)+?)\\\\\)  # as Jupyter has it
    | \\[\\$`<]
    | (?P<reference>\\eqref\{[^{}]+\})
    | \$\$(?!\$)(?P<display>(?:\\.|\$(?!\$)|[^$\\])++)\$\$(?!\$(?!\$))
    | ^[ ]*\\\[(?P<bracketed>(?:(?!\\\]).)+)\\\][ ]*$
    | (?P<environment>\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\})
    | \\\((?P<parenthesised>.+?)\\\)
    | \$`(?P<quoted>[^`]+)`\$
    | (?P<unclosed>\$\$+)
    | (?!(?<=[A-Z])\$[ ]?[\d\U00100000-\U0010fffd])  # NT$30 is a price
      (?: \$(?!\s)(?P<inline>(?:\\(?:text|mbox)\{[^{}]*\}|\\.|(?!</)[^$\\`])++)(?<!\s)\$(?!\d)
        | \$(?!\d[\d,.]*\ [A-Za-z]{2})(?=[^$]*?(?:\\[A-Za-z]|[_^]))
          (?P<spaced>(?:\\.|(?!</)[^$\\`])++)\$(?![A-Za-z\d\\])
        | (?P<doubtful>\$[ ]?[A-Za-z](?:(?![A-Za-z]{2})[^$\n`]){0,40}\$)(?![A-Za-z\d\\])
      )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
INLINE_FORMS = ("inline", "spaced", "parenthesised", "doubled", "quoted", "reference")
OPENER = re.compile(r"^[ ]*(?:\\\[|\\begin\{(\w+\*?)\})", re.MULTILINE)
# On a line of a displayed formula, and not after a number, it is meant as a comment.
COMMENT = re.compile(r"(?:^|(?<=[^\d\s] )|(?<=  )|(?<=\\\\)|(?<=\{))%.*(?=\n)", re.MULTILINE)
NUMBER = re.compile(r"[−<>]?[\d.∞]+(×10)?[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]*%?")
BROWSER_FIXES = {
    r"(<msu[pb]>)(<mo minsize[^/]*/mo>)": r"\1<mrow>\2</mrow>",  # or \bigr)^2 sinks
    r' id="[^"]*"|</?a\b[^>]*>': "",  # labels would collide where pages are joined
    "<mo>(?=[′″‴⁗])": '<mo class="prime">',  # the font's prime is raised already
}
MARGIN = '<mtd style="width: 50%'  # starts the cell on either side of a numbered row
COMMON_COMMANDS = """
    alpha beta gamma delta epsilon varepsilon eta theta lambda mu pi rho sigma tau phi omega Delta
    Lambda Sigma approx bar begin cdot dots end exp frac hat infty int left log mathbb mathbf mathrm
    nabla operatorname partial prod quad right sqrt sum text times top
"""


def awaited_closer(text: str) -> str | None:
    """What would end the displayed formula that this text leaves open."""
    if "$$" not in text and "\\" not in text:
        return None
    rest = FORMULA.sub(lambda found: found["unclosed"] or " ", text)
    if re.search(r"^\s*\$\$|\$\$\s*$|\$\$.*[\\=]", rest, re.MULTILINE):
        return "$$"
    opener = OPENER.search(rest)
    return opener and (rf"\end{{{opener[1]}}}" if opener[1] else r"\]")


class Formula(NamedTuple):
    token: str
    tex: str
    is_display: bool
    line: int


class Formulas:
    """A page's formulas. They are typeset together, since they share macros and numbers."""

    def __init__(self, stash: Stash, lines: Lines, localise: Callable[[str], str]) -> None:
        self._stash, self._lines, self._localise = stash, lines, localise
        self._formulas: list[Formula] = []
        self._defaults = Defaults()
        self.is_display: dict[str, bool] = {}  # by token

    def replace(self, found: re.Match[str], line: int) -> str:
        """What stands in the text for a match of FORMULA."""
        if display := found["display"] or found["bracketed"] or found["environment"]:
            return self.add(display, True, line)
        if tex := next(filter(None, found.group(*INLINE_FORMS)), None):
            return self.add(tex, False, line)
        if found["doubtful"]:
            self._lines.notice(f"{found[0]} shows as text. For maths, remove the spaces.", line)
        if found["unclosed"] and awaited_closer(found.string) and found.string.strip("$ "):
            raise self._lines.error("This $$ is never closed. Write \\$ for a dollar sign.", line)
        return found[0]

    def add(self, source: str, is_display: bool, line: int) -> str:
        """A token, which stands for the formula once `typeset` has run."""
        if "%" in source:
            source = re.sub(r"\\(?:text|mbox) *\{[^{}\n]*\}", _with_plain_percent, source)
            source = COMMENT.sub("", source) if is_display else source
        if stray := re.search(r"(?<!\\)%", source):
            line += source.count("\n", 0, stray.start())
            raise self._lines.error("In TeX, % hides the rest of the line. Write \\%.", line)
        source = source if source.isascii() else self._localise(source)
        tex = standard(self._defaults.supply(self._stash.replace(source, _as_tex)), is_display)
        token = self._stash.keep("", "")
        self._formulas.append(Formula(token, tex, is_display, line))
        self.is_display[token] = is_display
        return token

    def typeset(self) -> None:
        if not self._formulas:
            return
        converter = LatexToMathML(
            fancy_error=False, global_group=True, allow_unreliable_rendering=True, macros=MACROS
        )
        try:
            results = converter.convert_all([(f.tex, f.is_display) for f in self._formulas])
        except LatexError as error:
            index, offset, problem = str(error).removeprefix("input").split(":", 2)
            formula = self._formulas[int(index)]
            line = formula.line + formula.tex.encode()[: int(offset)].count(b"\n")
            message = f"Bad TeX:{problem} {_advice(problem.strip())}"
            raise self._lines.error(message, line) from error
        for formula, mathml in zip(self._formulas, results, strict=True):
            if ">(??)<" in mathml or ">??<" in mathml:
                raise self._lines.error("This refers to no \\label on the page.", formula.line)
            mathml = _with_even_rows(with_names_restored(mathml))
            for old, new in BROWSER_FIXES.items():
                mathml = re.sub(old, new, mathml)
            if re.fullmatch(r"<math[^>]*>(</?mrow>)*</math>", mathml):  # it only defines macros
                mathml = ""
            elif formula.is_display:
                mathml = f'<span class="formula scrolls">{mathml}</span>'
            self._stash.fill(formula.token, plain_text(mathml), mathml)


def _with_even_rows(mathml: str) -> str:
    """An equation's number is its row's last cell, so a short row's would stand out of line."""
    if mathml.count(MARGIN) < 4:
        return mathml
    rows = mathml.split(f"<mtr>{MARGIN}")
    widths = [re.sub("(?s)<mtable.*?</mtable>", "", row).count("<mtd") for row in rows]
    for index, (row, width) in enumerate(zip(rows, widths, strict=True)):
        cells, margin, number = row.rpartition(MARGIN)
        if margin:
            rows[index] = cells + "<mtd></mtd>" * (max(widths) - width) + margin + number
    return f"<mtr>{MARGIN}".join(rows)


def _with_plain_percent(text: re.Match[str]) -> str:
    return re.sub(r"(?<!\\)%", r"\\%", text[0])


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
