"""A formula's rows, columns and numbers, which MathJax takes more loosely than math-core."""

import re

NEAREST = {
    "alignat": "align",
    "alignedat": "aligned",
    "displaymath": "equation*",
    "eqnarray": "align",
    "flalign": "align",
    "smallmatrix": "matrix",
    "split": "aligned",
}
NUMBERING = r"\\tag\*? *\{[^{}]*\}|\\label *\{[^{}]*\}"
NESTING = {"{": 1, "\\begin": 1, "}": -1, "\\end": -1}
OUTER = r"(?:equation|align|gather|multline)\*?"


def with_known_environments(tex: str) -> str:
    """Each that math-core lacks becomes its nearest, without the options that it can't take."""
    if "\\begin" not in tex:
        return tex
    tex = re.sub(r"(?s)\\begin\{eqnarray.*?\\end\{eqnarray", _in_two_columns, tex)
    tex = re.sub(r"(\\begin\{align(?:ed)?at\*?\})\{\d+\}", r"\1", tex)
    tex = re.sub(r"(\\begin\{(?:aligned|array)\})\[[tbc]\]", r"\1", tex)
    tex = re.sub(r"\\begin\{array\}(?:\s*\{((?:[^{}]|\{[^{}]*\})*)\})?", _array, tex)
    return re.sub(r"(\\(?:begin|end)\{)(\w+)", lambda m: m[1] + NEAREST.get(m[2], m[2]), tex)


def _in_two_columns(eqnarray: re.Match[str]) -> str:
    """a &=& b becomes a &= b."""
    return re.sub(r"&((?:(?!\\\\)[^&]){0,20})&", r"&\1", eqnarray[0])


def _array(opening: re.Match[str]) -> str:
    """Only the columns' sides and rules are kept, with *{2}{c} spelled out."""
    columns = re.sub(r"\*\{(\d\d?)\}\{([^{}]*)\}", lambda m: m[2] * int(m[1]), opening[1] or "")
    columns = re.sub(r"\{[^{}]*\}|[^lcr|:]", "", columns.replace("p{", "l{"))
    return rf"\begin{{array}}{{{columns or 'l' * 6}}}" + "\n" * opening[0].count("\n")


def in_environment(tex: str, is_display: bool) -> str:
    """Rows, tags and labels work only inside an environment, so supply the one that was meant."""
    if "\\" not in tex:
        return tex
    if "\\begin" not in tex or not re.search(rf"\\begin\{{{OUTER}\}}", tex):
        return _wrapped(tex, is_display, is_numbered=is_display and "\\label" in tex)
    whole = re.fullmatch(r"(?s)(\s*)\\begin\{(equation\*?)\}(.*)\\end\{\2\}(\s*)", tex)
    if whole and "\\end{equation" not in whole[3]:
        before, name, body, after = whole.groups()
        return _wrapped(_inner(before + body + after), False, is_numbered=name == "equation")
    if "\\tag" in _top_level(tex):  # one number for all the rows
        return _wrapped(_inner(tex), is_display, is_numbered=False)
    return tex


def _inner(tex: str) -> str:
    """`align` and `gather` in the form that can stand within an equation."""
    return re.sub(r"(\\(?:begin|end)\{(?:align|gather))\*?\}", r"\1ed}", tex)


def _wrapped(tex: str, may_fill_line: bool, is_numbered: bool) -> str:
    """In the environments that its rows and its number need, if it has either."""
    outside = _top_level(tex)
    has_rows = "\\\\" in outside or "&" in outside
    rows = "align" if "&" in outside else "gather"
    marks = re.findall(NUMBERING, tex)
    if sum(mark.startswith("\\tag") for mark in marks) > 1:  # each row has its own
        if has_rows:
            return _within(f"{rows}*", tex)
        return re.sub(r"(\\(?:begin|end)\{(?:align|gather))ed\}", r"\1*}", tex)
    if has_rows and may_fill_line and not is_numbered:
        return _within(f"{rows}*", tex)
    tex = _within(f"{rows}ed", tex) if has_rows else tex
    if not (marks or is_numbered):
        return tex
    name = "equation" if is_numbered else "equation*"
    return _within(name, re.sub(NUMBERING, "", tex) + "".join(marks))


def _within(name: str, tex: str) -> str:
    return rf"\begin{{{name}}}{tex}\end{{{name}}}"


def _top_level(tex: str) -> set[str]:
    """The marks of rows, columns and tags that are in no group or environment."""
    depth, marks = 0, set()
    for token in re.findall(r"\\begin|\\end|\\tag|\\.|[{}&]", tex):
        depth += NESTING.get(token, 0)
        if depth == 0:
            marks.add(token)
    return marks & {"\\\\", "&", "\\tag"}


def without_fenced_breaks(tex: str) -> str:
    r"""MathJax passes over a \\ between \left and \right, where no row can end."""
    if "\\left" not in tex or "\\\\" not in tex:
        return tex
    opened = [""]

    def visit(token: re.Match[str]) -> str:
        if token["opens"]:
            opened.append(token[0])
        elif token["closes"] and len(opened) > 1:
            opened.pop()
        return " " if token[0] == "\\\\" and opened[-1] == "\\left" else token[0]

    tokens = r"(?P<opens>\\left\b|\\begin\b|\{)|(?P<closes>\\right\b|\\end\b|\})|\\."
    return re.sub(tokens, visit, tex)
