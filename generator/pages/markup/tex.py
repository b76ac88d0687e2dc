"""TeX as MathJax accepts it, restated for math-core, which is stricter. Lines stay as they are."""

import functools
import re
from collections.abc import Callable

from generator.pages.markup.environments import (
    in_environment,
    with_known_environments,
    without_fenced_breaks,
)

GROUP = r"\{(?:[^{}]|" * 7 + r"[^{}]" + r")*+\}" * 7  # with braces up to seven deep
STYLED = rf"\\(?:math\w+|text|bm|boldsymbol|hat|bar|vec) *(?:{GROUP}|\\[A-Za-z]+|\w)"
ARGUMENT = rf"(?:{GROUP}|{STYLED}|\\(?!frac)[A-Za-z]+|\w)"
END = "(?![A-Za-z])"  # of a command's name
SIZES = "tiny Tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"
BIG = " ".join(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lmr"))
GREEK = "alpha|beta|gamma|delta|epsilon|eta|theta|lambda|mu|sigma|phi"
TAG_SIGNS = {"ast": "∗", "star": "⋆", "dagger": "†", "ddagger": "‡"}
SYMBOL = rf"\\(?:{GREEK}|times|pm|in|[lg]eq?|neq?|to|rightarrow){END}"


@functools.lru_cache(4096)  # a translation has its original's formulas
def standard(tex: str, is_display: bool) -> str:
    commands = set(re.findall(r"\\([A-Za-z]+)", tex))
    if is_display and "mathop" in commands:  # in MathJax, it then has \limits unasked
        tex = re.sub(rf"\\mathop *{GROUP}(?=\s*[_^](?! *\\limits))", r"\g<0>\\limits", tex)
    for names, old, new in REWRITES:
        if not commands.isdisjoint(names.split()):
            tex = re.sub(old, new, tex)
    return in_environment(without_fenced_breaks(with_known_environments(tex)), is_display)


def with_names_restored(text: str) -> str:
    """Undo `_in_ascii`, in the TeX or in the MathML."""
    return re.sub(r"UCS(\d+)Z", lambda code: chr(int(code[1])), text)


def _in_ascii(found: re.Match[str]) -> str:
    r"""math-core takes little but ASCII in a tag or a label, so \tag{式1} is spelled out."""
    name = re.sub(r"\\(?:text|mathrm)\b|[${}]", "", found[2][1:-1])
    name = re.sub(r"\\(\w+)", lambda command: TAG_SIGNS.get(command[1], command[0]), name)
    return found[1] + "{" + re.sub(r"[^\x00-\x7f]|'", lambda c: f"UCS{ord(c[0])}Z", name) + "}"


def _with_limits(found: re.Match[str]) -> str:
    r"""math-core takes \limits only after its own operators, so they are set over and under."""
    tex = found[1]
    for side, limit in re.findall(rf"([_^])\s*({ARGUMENT})", found[2]):
        command = "underset" if side == "_" else "overset"
        tex = rf"\{command}{{{limit}}}{{{tex}}}"
    return rf"\mathop{{{tex}}}" + "\n" * (found[0].count("\n") - tex.count("\n"))


def _operator(found: re.Match[str]) -> str:
    """math-core wants only letters and spaces in an operator's name."""
    is_plain = not re.search(r"[_^]|\\[A-Za-z]", found[1])
    return found[0] if is_plain else rf"\mathop{{\mathrm{found[1]}}}"


def _colour(found: re.Match[str]) -> str:
    """MathJax takes any colour of CSS."""
    from PIL.ImageColor import getrgb

    try:
        return r"\color[RGB]{{{},{},{}}}".format(*getrgb(found[1]))
    except ValueError:
        return found[0]


def _as_text(found: re.Match[str]) -> str:
    r"""In MathJax's \text, _, ^ and & are plain characters, and dollars go back to maths."""
    text = found[2][1:-1]
    pieces = re.split(r"(?<!\\)\$", text if "$" in text else re.sub(SYMBOL, r"$\g<0>{}$", text))
    for index in range(0, len(pieces), 2):  # those between are maths
        words = re.sub(r"(?<!\\)(?:[_&]|#(?!\d))", r"\\\g<0>", pieces[index].replace("\\\\", " "))
        words = re.sub(r"(?<!\\)\^", r"\\textasciicircum ", words)
        pieces[index] = f"{found[1]}{{{words}}}"
    return pieces[0] if len(pieces) == 1 else "{" + "".join(pieces) + "}"


def _character(found: re.Match[str]) -> str:
    code = int(found[1], 16) if found[1] else int(found[2])
    return rf"\text{{{chr(code)}}}" if code > 127 and chr(code).isprintable() else found[0]


# The commands that call for a rewrite, what it replaces, and with what. They apply in order.
# Most formulas need none, so none of the patterns is compiled until one does.
REWRITES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("limits nolimits", rf"([_^]) *(\\(?:no)?limits){END}", r"\2\1"),
    ("operatorname", rf"\\operatorname\*? *({GROUP})", _operator),
    ("limits", r"\\operatorname(\{[^{}]*\}) *\\limits", r"\\operatorname*\1"),
    (
        "limits mathop",
        rf"(\\(?:mathop|text|mathrm) *{GROUP}) *\\limits((?:\s*[_^]\s*{ARGUMENT}){{1,2}})",
        _with_limits,
    ),
    ("limits nolimits mathop", rf"(?<=\}}) *\\(?:no)?limits{END}", ""),
    ("colorbox", r"\\colorbox\{[^{}]*\}(?=\{[^$]*\$)", r"\\text"),
    ("mbox hbox textnormal textup", rf"\\(?:[mh]box|textnormal|textup){END}", r"\\text"),
    ("newline cr", rf"\\(?:newline|cr){END}", r"\\\\"),
    (SIZES, rf"\\(?:{SIZES.replace(' ', '|')}){END}", ""),
    ("require vspace colorbox", r"\\(?:require|vspace\*?|colorbox)\{[^{}]*\}", ""),
    ("bbox", r"\\bbox(?:\[[^\]]*\])?", ""),
    ("textcolor", rf"\\textcolor *(\{{[^{{}}]*\}}) *({GROUP})", r"{\\color\1\2}"),
    ("color textcolor", r"\\color *\{(#\w+|[A-Za-z]+|rgb\([^)]*\))\}", _colour),
    (BIG, r"(\\[bB]igg?[lmr]?) *\{ *(\\[A-Za-z]+|\\?[^\w{}\\]|\\[{}]) *\}", r"\1\2 "),
    (BIG, r"\\[bB]igg?[lmr]? *\.", ""),
    (f"left {BIG}", r"(\\(?:left|[bB]igg?l?)) *<", r"\1\\langle "),
    (f"right {BIG}", r"(\\(?:right|[bB]igg?r?)) *>", r"\1\\rangle "),
    ("not", r"\\not(?: *\\!)+", r"\\not "),
    ("rule", r"\\rule *(?:\[[^\]]*\])? *\{ *0+[a-z]* *\} *\{[^{}]*\}", ""),  # a strut
    ("rule", r"\\rule *(?:\[[^\]]*\])? *(\{[^{}]*\}) *\{[^{}]*\}", r"\\underline{\\hspace\1}"),
    ("hspace rule", r"\\hspace\*? *\{ *", r"\\hspace{"),
    ("hspace rule", r"(\\hspace\{[\d.-]+) *px", r"\1pt"),
    ("unicode", r"\\unicode *\{(?:0?x([\dA-Fa-f]{1,5})|(\d{1,6}))\}", _character),
    ("buildrel", rf"\\buildrel([^\n]+?)\\over{END} *({GROUP}|\\[A-Za-z]+|.)", r"\\overset{\1}{\2}"),
    ("root", rf"\\root([^\n]+?)\\of{END}", r"\\sqrt[\1]"),
    ("tag", r"\\tag *(\w)", r"\\tag{\1}"),
    (
        "pmatrix matrix cases",
        rf"\\(pmatrix|matrix|cases)({GROUP})",
        lambda m: rf"\begin{{{m[1]}}}{m[2][1:-1]}\end{{{m[1]}}}",
    ),
    ("tag label eqref ref", rf"(\\(?:tag\*?|label|eqref|ref)) *({GROUP})", _in_ascii),
    ("ref", rf"\\ref{END}", r"\\eqref"),
    (
        "text textbf textit textrm textsf texttt mbox hbox textnormal textup colorbox",
        rf"(\\text[a-z]{{0,2}}) *({GROUP})",
        _as_text,
    ),
]
