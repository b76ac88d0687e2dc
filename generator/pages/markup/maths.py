"""TeX between dollar signs, turned into MathML before Markdown can misread it."""

import html
import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import NamedTuple
from urllib.parse import unquote

from math_core import LatexError, LatexToMathML

from generator.errors import ReportError
from generator.pages.fragments import BASELINE, POWER, plain_text
from generator.pages.markup.faults import Faults, PieceError
from generator.pages.markup.lines import Lines
from generator.pages.markup.macros import Macros
from generator.pages.markup.nodes import Formula, Node, Value, text_of
from generator.pages.markup.stash import Stash
from generator.pages.markup.tex import GROUP, standard, with_names_restored

CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
FORMULA = re.compile(
    r"(?=[`\\$]|^[ ])(?:"  # one quick test rules out most places
    + CODE_SPAN  # which is matched so that it stays as it is
    + r"""
    # Jupyter's delimiters, with the backslash doubled.
    | \\\\\[(?P<doubled_display>(?=[^\]]*\\[A-Za-z])(?:(?!\\\\\[).)+?)\\\\\]
    | \\\\\((?P<doubled>(?:(?!\\\\\().)+?)\\\\\)
    # An escaped sign stays as it is.
    | \\[\\$`<]
    | (?P<reference>\\eqref\{[^{}]+\})
    # $$ … $$, and then any label of Quarto's or MyST's.
    | \$\$(?!\$)(?P<display>(?:\\.|\$(?!\$)|[^$\\])++)\$\$(?!\$(?!\$|[^$\s][^$\n]*\$))
      (?:\s*\{\#(?P<label>eq-[\w-]+)\} | [ ]*\((?P<myst_label>[A-Za-z][\w:-]{2,})\)[ ]*$)?
    # \[ also escapes a bracket. So it must fill its lines or an HTML tag, or clearly hold TeX.
    | ^[ ]*\\\[(?P<bracketed>(?:(?!\\\]).)+)\\\][ ]*$
    | \\\[(?=(?:(?!\\\]).)*?(?:\\[A-Za-z]{2}|[_^]\{))(?P<in_text>(?:(?!\\[\[\]]).)+)\\\]
    | (?<=>)\\\[(?=[^<\]]*[=^])(?P<in_tag>(?:(?!\\[\[\]]).)+)\\\](?=</)
    | (?P<environment>\\begin\{(?P<name>\w+\*?)\}.*?\\end\{(?P=name)\})
    | \\\((?P<parenthesised>.+?)\\\)
    | \$`(?P<quoted>[^`]+)`\$
    | (?P<unclosed>\$\$+)
    # A single dollar, unless it is as in NT$30, or before a cited value's token.
    | (?!(?<=[A-Z])\$[ ]?[\d\U00100000-\U0010fffd])
      (?: \$(?!\s)(?P<has_command>(?=[^$]*?(?:\\[A-Za-z]|\^|_\{)|_))?
          (?P<inline>(?:\\(?:text|mbox)\{[^{}]*\}|\\.|(?!</)[^$\\`])++)(?<!\s)\$
          (?(has_command)|(?!\d))  # or else it is two prices, as in $5/$6
        # With a space inside its dollars, it must hold a command, a _ or a ^.
        | \$(?!\d[\d,.]*\ [A-Za-z]{2})(?=[^$]*?(?:\\[A-Za-z]|[_^]))
          (?P<spaced>(?:\\.|(?!</)[^$\\`])++)\$(?![A-Za-z\d\\])
        # $ x + y $ stays text, with a notice.
        | (?P<doubtful>\$[ ]?[A-Za-z](?:(?![A-Za-z]{2})[^$\n`]){0,40}\$)(?![A-Za-z\d\\])
      )
    )""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
DISPLAY_FORMS = ("display", "bracketed", "doubled_display", "in_text", "in_tag", "environment")
INLINE_FORMS = ("inline", "spaced", "parenthesised", "doubled", "quoted", "reference")
OPENER = re.compile(r"^[ ]*(?:\\\[|\\begin\{(\w+\*?)\})", re.MULTILINE)
# On a line of a displayed formula, and not after a number, it is meant as a comment.
COMMENT = re.compile(r"(?:^|(?<=[^\d\s] )|(?<=  )|(?<=\\\\)|(?<=\{))%.*(?=\n)", re.MULTILINE)
NUMBER = re.compile(r"[−<>]?(\d{1,3}(,\d{3})+)?[\d.∞]*(?<=[\d.∞])(×10)?[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]*%?")
BROWSER_FIXES = {
    r"(<msu[pb]>)(<mo minsize[^/]*/mo>)": r"\1<mrow>\2</mrow>",  # or \bigr)^2 sinks
    r' id="[^"]*"|</?a\b[^>]*>': "",  # labels would collide where pages are joined
    "<mo>(?=[′″‴⁗])": '<mo class="prime">',  # the font's prime is raised already
}
MARGIN = '<mtd style="width: 50%'  # starts the cell on either side of a numbered row
ROW_NUMBER = re.compile(r'<mtd style="width: [\d.]+%[^>]*>(?:<mtext>([^<]*)</mtext>)?</mtd></mtr>')
NUMBERING = re.compile(rf"\\(?:label|tag\*?) *{GROUP}|\\no(?:tag|number)\b")
TEX_ESCAPES = {ord(sign): f"\\{sign}" for sign in "#$%&_{}"} | {
    ord("\\"): r"\textbackslash ",
    ord("^"): r"\textasciicircum ",
    ord("~"): r"\textasciitilde ",
}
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
    if not opener:
        return None
    return rf"\end{{{opener[1]}}}" if opener[1] else r"\]"


class Waiting(NamedTuple):
    """A formula that is still to be typeset."""

    token: str
    source: str  # as written
    tex: str
    is_display: bool
    line: int


class Formulas:
    """A page's formulas. They are typeset together, since they share macros and numbers."""

    def __init__(self, stash: Stash, lines: Lines, simplify: Callable[[str], str]) -> None:
        self._stash, self._lines, self._simplify = stash, lines, simplify
        self._formulas: list[Waiting] = []
        self._macros = Macros()
        self._references: dict[str, str] = {}  # as written, by token
        self.is_display: dict[str, bool] = {}  # by token

    def replace(self, found: re.Match[str], line: int) -> str:
        """What stands in the text for a match of FORMULA."""
        if tex := _tex_of(found, DISPLAY_FORMS):
            label = found["label"] or found["myst_label"]
            if found["myst_label"] and "{eq}`" not in self._lines.text:
                return f"{self.add(tex, True, line)} ({label})"  # a remark, such as (MSE)
            return self.add(tex + (rf"\label{{{label}}}" if label else ""), True, line)
        if tex := _tex_of(found, INLINE_FORMS):
            return self.add(tex, False, line)
        if found["doubtful"]:
            self._lines.notice(f"{found[0]} shows as text. For maths, remove the spaces.", line)
        if found["unclosed"] and awaited_closer(found.string) and found.string.strip("$ "):
            self._refuse("This $$ is never closed. Write \\$ for a dollar sign.", line)
        return found[0]

    def refer(self, label: str, written: str, line: int) -> str:
        """A token for an equation's number, or for what was written if none has this label."""
        token = self.add(rf"\eqref{{{label}}}", False, line)
        self._references[token] = written
        return token

    def _refuse(self, message: str, line: int) -> None:
        raise self._lines.error(message, line)

    def add(self, source: str, is_display: bool, line: int) -> str:
        """A token, which stands for the formula once `typeset` has run."""
        if "%" in source:
            source = re.sub(r"\\(?:text|mbox) *\{[^{}\n]*\}", _with_plain_percent, source)
            source = COMMENT.sub("", source) if is_display else source
        if stray := re.search(r"(?<!\\)%", source):
            line += source.count("\n", 0, stray.start())
            self._refuse("In TeX, % hides the rest of the line. Write \\%.", line)
        if not source.isascii():
            source = self._simplify(source)
        try:
            tex = self._macros.expand(self._stash.replace(source, _as_tex))
        except ReportError as error:
            raise self._lines.error(f"Bad TeX: {error.message}", line) from error
        token = self._stash.hold(Formula(tex, is_display))
        self._formulas.append(Waiting(token, source, standard(tex, is_display), is_display, line))
        self.is_display[token] = is_display
        return token

    def typeset(self) -> None:
        if not self._formulas:
            return
        for formula, mathml in zip(self._formulas, self._converted(), strict=True):
            is_resolved = ">(??)<" not in mathml and ">??<" not in mathml
            if is_resolved:
                self._stash[formula.token] = self._finished(formula, mathml)
            elif written := self._references.get(formula.token):
                self._stash[formula.token] = written
                self._lines.notice(f"{written} names no equation, and shows as text.", formula.line)
            else:
                self._refuse("This refers to no \\label on the page.", formula.line)

    def _converted(self) -> list[str]:
        """Each formula's MathML. The converter stops at a bad one, so it goes again without it."""
        inputs = [(formula.tex, formula.is_display) for formula in self._formulas]
        faults = Faults()
        while True:
            converter = LatexToMathML(
                fancy_error=False, global_group=True, allow_unreliable_rendering=True
            )
            try:
                results = converter.convert_all(inputs)
            except LatexError as error:
                # It reads "input2:14: Unknown command…", with the offset in bytes.
                index, offset, problem = str(error).removeprefix("input").split(":", 2)
                formula = self._formulas[int(index)]
                line = formula.line + formula.tex.encode()[: int(offset)].count(b"\n")
                message = f"Bad TeX:{problem} {_advice(problem.strip())}"
                place = self._lines.prose.file, self._lines.number(line)
                faults.found.append(PieceError(message, *place, formula.source))
                inputs[int(index)] = "", False
            else:
                faults.raise_first()
                return results

    def _finished(self, formula: Waiting, mathml: str) -> Formula:
        tex = with_names_restored(_with_numbers_resolved(formula.tex, mathml))
        tex = self._stash.replace(tex, lambda _, node: text_of(node).translate(TEX_ESCAPES))
        mathml = _with_even_rows(with_names_restored(mathml))
        for old, new in BROWSER_FIXES.items():
            mathml = re.sub(old, new, mathml)
        if re.fullmatch(r"<math[^>]*>(</?mrow>)*</math>", mathml):  # it only defines macros
            mathml = ""
        mathml = self._stash.replace(mathml, _as_mathml)
        numbers = tuple(map(plain_text, ROW_NUMBER.findall(mathml)))
        return Formula(tex.strip(), formula.is_display, mathml, numbers if any(numbers) else ())


class UnreadFormulas(Formulas):
    """For a text whose tags are not filled in, and whose formulas may not be TeX until they are."""

    def add(self, source: str, is_display: bool, line: int) -> str:
        return self._stash.hold(Formula(source, is_display))

    def _refuse(self, message: str, line: int) -> None:
        pass


def _tex_of(found: re.Match[str], forms: tuple[str, ...]) -> str:
    return next(filter(None, found.group(*forms)), "")


def _with_numbers_resolved(tex: str, mathml: str) -> str:
    """Each reference as the number that math-core gave it, with no labels or tags left."""
    links = re.findall(r'<a href="#([^"]*)">([^<]*)</a>', mathml)
    numbers = {unquote(html.unescape(label)): html.unescape(number) for label, number in links}
    for label, number in numbers.items():
        tex = tex.replace(rf"\eqref{{{label}}}", rf"\text{{{number}}}")
    return NUMBERING.sub("", tex)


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


def _as_mathml(_: str, node: Node) -> str:
    return node.html if isinstance(node, Value) else html.escape(text_of(node))


def _as_tex(token: str, cited: Node) -> str:
    """A cited number joins the formula. Anything else stays in the stash, as text."""
    if not NUMBER.fullmatch(text := text_of(cited)):
        return rf"\text{{{token}}}"
    value = POWER.sub(lambda power: f"^{{{power[0].translate(BASELINE)}}}", text)
    value = value.replace(",", "{,}")  # a bare comma would be followed by a space
    return "{" + value.replace("−", "-").replace("×", r"\times").replace("%", r"\%") + "}"


def _advice(problem: str) -> str:
    unknown = re.match(r'Unknown command "\\(\w+)', problem)
    nearest = get_close_matches(unknown[1], COMMON_COMMANDS.split(), n=1) if unknown else []
    return f"Did you mean \\{nearest[0]}?" if nearest else "Check its spelling and its braces."
