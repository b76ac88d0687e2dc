"""Expanding TeX macros: an author's, and those of MathJax's that math-core or Pandoc lacks."""

import functools
import re
from collections import deque
from typing import NamedTuple

from generator.errors import ReportError

MACROS = {
    "AA": r"\text{Å}",
    "LaTeX": r"\text{LaTeX}",
    "TeX": r"\text{TeX}",
    "cancelto": r"\cancel{#2}^{#1}",
    "centerdot": r"\cdot",
    "displaylines": r"\begin{gathered}#1\end{gathered}",
    "eqalign": r"\begin{aligned}#1\end{aligned}",
    "framebox": r"\boxed{\text{#1}}",
    "href": "{#2}",
    "intop": r"\int",
    "mathbfcal": r"\boldsymbol{\mathcal{#1}}",
    "overunderset": r"\overset{#1}{\underset{#2}{#3}}",
    "scr": r"\mathscr",
    "sdot": r"\cdot",
    "shortmid": r"\mid",
    "smallsetminus": r"\setminus",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "textcircled": r"\text{(#1)}",
    "thickapprox": r"\approx",
    "thicksim": r"\sim",
    "varliminf": r"\liminf",
    "varlimsup": r"\limsup",
    "varpropto": r"\propto",
    **{letter: rf"\mathbb{{{letter}}}" for letter in "CNQRZ"},
    **dict.fromkeys(["dotsb", "dotsi", "dotsm"], r"\cdots"),
    **dict.fromkeys(["dotsc", "dotso"], r"\ldots"),
    **dict.fromkeys(["mathbbm", "mathds"], r"\mathbb{#1}"),
    **dict.fromkeys(["mathbfit", "pmb"], r"\boldsymbol{#1}"),
    **dict.fromkeys(["llap", "rlap", "mathclap", "mathllap", "mathrlap"], "{#1}"),
    **dict.fromkeys(["ensuremath", "mathnormal", "smash", "vcenter"], "{#1}"),
    **dict.fromkeys(["allowbreak", "hfill", "nobreak", "strut"], ""),
}
DEFINERS = {
    rf"\{name}" for name in ("newcommand", "renewcommand", "providecommand", "DeclareMathOperator")
} | {r"\def", r"\gdef", r"\let"}
COMMAND = re.compile(r"\\[A-Za-z]+")
LEXEME = re.compile(rf"{COMMAND.pattern}|\\.|#[#\d]|.", re.DOTALL)
MAX_EXPANSIONS = 5000  # in one formula


class Macro(NamedTuple):
    body: list[str]
    arguments: int = 0
    default: list[str] | None = None  # of the first, if that is optional


class Primitive(str):
    r"""A command that \let has set aside, which a later definition of its name leaves alone."""


@functools.cache
def _built_in() -> dict[str, Macro]:
    return {
        rf"\{name}": Macro(LEXEME.findall(body), len(set(re.findall(r"#\d", body))))
        for name, body in MACROS.items()
    }


class Macros:
    """The macros of one page. A definition lasts from its formula to the end."""

    def __init__(self) -> None:
        self._known = dict(_built_in())

    def expand(self, tex: str) -> str:
        """The formula without definitions or macros. Its lines stay as they are."""
        if not any(name in self._known or name in DEFINERS for name in COMMAND.findall(tex)):
            return tex
        rest, done, expansions = deque(LEXEME.findall(tex)), [""], 0
        while rest:
            lexeme = rest.popleft()
            if lexeme in DEFINERS:
                lines = rest.count("\n")
                self._define(lexeme, rest)
                done += "\n" * (lines - rest.count("\n"))
            elif lexeme in self._known and not isinstance(lexeme, Primitive):
                expansions += 1
                if expansions > MAX_EXPANSIONS:
                    raise ReportError(f"{lexeme} is defined by itself. Give it another name.")
                rest.extendleft(reversed(_substituted(self._known[lexeme], rest)))
            else:
                would_merge = lexeme.isalpha() and COMMAND.fullmatch(done[-1])  # \cdot, then x
                done.append(f" {lexeme}" if would_merge else lexeme)
        return "".join(done)

    def _define(self, definer: str, rest: deque[str]) -> None:
        star = "*" if _takes("*", rest) else ""
        name = "".join(_argument(rest)).strip()
        if not name.startswith("\\"):
            raise ReportError(f"{definer} needs a command's name, such as \\name.")
        if definer == r"\let":
            _takes("=", rest)
            other = "".join(_argument(rest))
            self._known[name] = self._known.get(other, Macro([Primitive(other)]))
            return
        if definer.endswith("def"):
            count, default = _parameters_of_def(definer, name, rest), None
        else:
            count, default = _parameters_of_newcommand(name, rest)
        body = [" " if lexeme == "\n" else lexeme for lexeme in _argument(rest)]
        if definer == r"\DeclareMathOperator":
            body = [r"\operatorname", *star, "{", *body, "}"]
        if definer != r"\providecommand" or name not in self._known:
            self._known[name] = Macro(body, count, default)


def _parameters_of_def(definer: str, name: str, rest: deque[str]) -> int:
    count = 0
    while _takes(f"#{count + 1}", rest):
        count += 1
    if _next(rest) != "{":
        raise ReportError(f"Write {definer}{name}#1#2{{…}}, with only # before the brace.")
    return count


def _parameters_of_newcommand(name: str, rest: deque[str]) -> tuple[int, list[str] | None]:
    """How many there are, and any default of the first."""
    if not _takes("[", rest):
        return 0, None
    digits = "".join(_until("]", rest)).strip()
    if not re.fullmatch("[0-9]", digits):
        raise ReportError(f"Give the number of {name}'s arguments, such as [2].")
    default = _until("]", rest) if _takes("[", rest) else None
    return int(digits), default


def _substituted(macro: Macro, rest: deque[str]) -> list[str]:
    """The macro's body, with the arguments that it takes from the rest of the formula."""
    arguments = []
    if macro.default is not None:
        arguments.append(_until("]", rest) if _takes("[", rest) else macro.default)
    arguments += [_argument(rest) for _ in range(macro.arguments - len(arguments))]
    places = {f"#{n}": argument for n, argument in enumerate(arguments, start=1)}
    return [each for lexeme in macro.body for each in places.get(lexeme, [lexeme])]


def _next(rest: deque[str]) -> str:
    return next((lexeme for lexeme in rest if not lexeme.isspace()), "")


def _takes(lexeme: str, rest: deque[str]) -> bool:
    """Whether this comes next. If so, it is taken."""
    if _next(rest) != lexeme:
        return False
    while rest.popleft() != lexeme:
        pass
    return True


def _argument(rest: deque[str]) -> list[str]:
    if _takes("{", rest):
        return _until("}", rest)
    lexeme = _next(rest)
    if lexeme in ("", "}"):
        raise ReportError("A command lacks an argument. Check its braces.")
    _takes(lexeme, rest)
    return [lexeme]


def _until(closer: str, rest: deque[str]) -> list[str]:
    taken: list[str] = []
    depth = 0
    while rest:
        lexeme = rest.popleft()
        if lexeme == closer and depth == 0:
            return taken
        depth += {"{": 1, "}": -1}.get(lexeme, 0)
        taken.append(lexeme)
    raise ReportError(f"A {closer} is missing. Check the braces.")
