"""Formulas as Word's own equations, with the numbers that the page gave them."""

import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree import ElementTree
from zipfile import ZipFile

from generator.pages.fragments import plain_text
from generator.pages.markup.maths import MARGIN, ROW_NUMBER
from generator.pages.markup.nodes import Formula
from generator.pipeline.formats.docx.pandoc import (
    Json,
    Pandoc,
    node,
    paragraph,
    raw_block,
    raw_inline,
    span,
    text,
)

ENVIRONMENT = re.compile(r"(?s)\\begin\{(equation|align|gather|multline)\*?\}(.*)\\end\{\1\*?\}")
TOKEN = re.compile(r"\\begin\b|\\end\b|\\\\(?:\[[^\]]*\])?|\\.|[{}&]")
NUMBER_WIDTH = 40  # points
TWIPS_PER_POINT = 20

# LibreOffice shows an error for an empty place, and for an operator that lacks an operand.
NOTHING = "<m:r><m:rPr><m:nor/></m:rPr><m:t>\u200b</m:t></m:r>"
SIGN = "<m:r>(?:<m:rPr>(?:<[^<>]*/>)*</m:rPr>)?<m:t>(?:[{}]|&[lg]t;)</m:t></m:r>"
BINARY = "=*/×÷·∈-∍∖-∙∝∣-∪∼-⊣⋅"
UNARY = "+−±∓"
PLACE = "m:(?:oMath|e|sub|sup|num|den|lim)"
# The start of a place that is empty or begins with an operator, and an operator that ends one.
GAPS = re.compile(
    rf"<{PLACE}>(?={SIGN.format(BINARY)}|</{PLACE}>)|{SIGN.format(BINARY + UNARY)}(?=</{PLACE}>)"
)
# Unless they are text, it also misreads the bar of P(y|x), a bracket with no partner, and a space.
MISREAD = re.compile(
    r"<m:r>(?:<m:rPr>(?:<[^<>]*/>)*</m:rPr>)?(?=<m:t>(?:[|_()\[\]]|[\s\u200b]*)</m:t>)"
)
# Pandoc sets \underbrace as one small sign, which doesn't stretch.
SMALL_BRACE = re.compile(
    "<m:limLow>((?:(?!</?m:limLow>).)*)"
    "<m:lim><m:r><m:rPr><[^<>]*/></m:rPr><m:t>⏟</m:t></m:r></m:lim></m:limLow>"
)
WIDE_BRACE = r'<m:groupChr><m:groupChrPr><m:chr m:val="⏟"/></m:groupChrPr>\1</m:groupChr>'


class Equations:
    """Pandoc reads less TeX than the page does, and may drop a part of it without a warning.

    So each equation is checked against the page's MathML, and made from that if it falls short.
    """

    def __init__(
        self, pandoc: Pandoc, reuse: Callable[..., bytes], warn: Callable[[str], None]
    ) -> None:
        self._pandoc, self._reuse, self._warn = pandoc, reuse, warn
        self._places: list[tuple[Json, Formula]] = []

    def inline(self, formula: Formula) -> Json:
        """It is only text until `typeset`, which does them all at once."""
        if formula.numbers:  # which are set beside it
            formula = formula._replace(mathml=ROW_NUMBER.sub("</mtr>", formula.mathml))
        place = span([text(_as_text(formula))])
        self._places.append((place, formula))
        return place

    def numbered(self, formula: Formula, label: Callable[[str], Json], width: float) -> list[Json]:
        """A table with no rules, which is how Word's users set a number beside an equation."""
        side = TWIPS_PER_POINT * NUMBER_WIDTH
        middle = round(TWIPS_PER_POINT * max(20, width - 2 * NUMBER_WIDTH))
        columns = [(side, "Equation"), (middle, "Equation"), (side, "Equation Number")]
        grid = "".join(f'<w:gridCol w:w="{twips}"/>' for twips, _ in columns)
        start = '<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblLayout w:type="fixed"/>'
        blocks = [raw_block(f"{start}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>")]
        for row, number in _rows(formula):
            contents = [text(" "), self.inline(row), label(number) if number else text(" ")]
            blocks.append(raw_block("<w:tr>"))
            for (twips, style), content in zip(columns, contents, strict=True):
                cell = f'<w:tcW w:w="{twips}" w:type="dxa"/><w:vAlign w:val="center"/>'
                blocks.append(raw_block(f"<w:tc><w:tcPr>{cell}</w:tcPr>"))
                blocks += [paragraph(style, [content]), raw_block("</w:tc>")]
            blocks.append(raw_block("</w:tr>"))
        return [*blocks, raw_block("</w:tbl>")]

    def typeset(self) -> None:
        formulas = [*dict.fromkeys(formula for _, formula in self._places)]
        key = "Word equations", self._pandoc.version, *formulas
        made = json.loads(self._reuse(key, partial(self._convert, formulas)))
        equations = dict(zip(formulas, made, strict=True))
        for place, formula in self._places:
            if not equations[formula]:
                self._warn(f"This formula is only text in Word: {_as_text(formula)}")
                continue
            if re.search(r'style="[^"]*color:|<menclose', formula.mathml):
                self._warn(
                    f"This formula may lack its colours or strokes in Word: {_as_text(formula)}"
                )
            place.update(raw_inline(equations[formula]))

    def _convert(self, formulas: list[Formula]) -> bytes:
        """As JSON, Word's XML for each, or "" for one that can't be made."""
        made = self._from_tex({formula: formula.tex for formula in formulas if formula.tex})
        rest = [formula for formula in formulas if formula not in made]
        restated = self._pandoc.tex_of([_plain_mathml(formula.mathml) for formula in rest])
        made |= self._from_tex(dict(zip(rest, restated, strict=True)))
        return json.dumps([made.get(formula, "") for formula in formulas]).encode()

    def _from_tex(self, sources: dict[Formula, str]) -> dict[Formula, str]:
        """Those that come out with all their letters and digits."""
        if not sources:
            return {}
        blocks = []
        for formula, tex in sources.items():
            kind = node("DisplayMath" if formula.is_display else "InlineMath")
            blocks.append(node("Para", [node("Math", kind, tex)]))
        document, _ = self._pandoc.docx({}, blocks, {})
        body = ZipFile(io.BytesIO(document)).read("word/document.xml").decode()
        made = {}
        for formula, written in zip(sources, body.split("</w:p>")[:-1], strict=True):
            found = re.search(r"(?s)<(m:oMathPara|m:oMath)>.*</\1>", written)
            if found and _letters(formula.mathml) <= _letters(found[0]):
                made[formula] = _mended(found[0])
        return made


def _mended(equation: str) -> str:
    """With its meaning as it was, in a form that LibreOffice shows rightly too."""
    equation = GAPS.sub(rf"\g<0>{NOTHING}", equation.replace("<m:e />", "<m:e></m:e>"))
    # In Pandoc 2's order, every closing bracket would show as ")".
    equation = re.sub("(<m:endChr [^>]*>)(<m:sepChr [^>]*>)", r"\2\1", equation)
    # Pandoc's bar over a letter would show as an acute accent.
    equation = re.sub('(?<=<m:chr m:val=")[‾¯]', "\u0305", equation)
    equation = SMALL_BRACE.sub(WIDE_BRACE, equation)
    return MISREAD.sub("<m:r><m:rPr><m:nor/></m:rPr>", equation)


def _as_text(formula: Formula) -> str:
    return " ".join(formula.tex.split()) or plain_text(formula.mathml)


def _letters(markup: str) -> Counter[str]:
    """How often each letter and digit occurs, whatever its typeface."""
    signs = unicodedata.normalize("NFKC", plain_text(markup))
    return Counter(s for s in signs if unicodedata.category(s) in ("Lu", "Ll", "Lo", "Nd"))


def _rows(formula: Formula) -> Iterator[tuple[Formula, str]]:
    """Each row that has a place for a number, as an equation of its own, and that number."""
    environment = ENVIRONMENT.fullmatch(formula.tex)
    texts = _split(environment[2]) if environment else [formula.tex]
    start = f"<mtr>{MARGIN}"
    rows = formula.mathml.rpartition("</mtable>")[0].split(start)[1:]
    if not len(texts) == len(rows) == len(formula.numbers):
        yield formula, " ".join(filter(None, formula.numbers))
        return
    for tex, row, number in zip(texts, rows, formula.numbers, strict=True):
        yield Formula(tex, True, f"<math><mtable>{start}{row}</mtable></math>", (number,)), number


def _split(tex: str) -> list[str]:
    """The rows of an environment, without the marks that align them."""
    depth = 0

    def visit(token: re.Match[str]) -> str:
        nonlocal depth
        if token[0] in ("{", r"\begin"):
            depth += 1
        elif token[0] in ("}", r"\end"):
            depth -= 1
        elif depth == 0 and token[0].startswith(("&", r"\\")):
            return " " if token[0] == "&" else "\0"
        return token[0]

    return [row.strip() for row in TOKEN.sub(visit, tex).strip().removesuffix("\0").split("\0")]


def _plain_mathml(mathml: str) -> str:
    """Without what Pandoc would misread."""
    try:
        root = ElementTree.fromstring(re.sub(r"&(?!(amp|lt|gt|quot);|#)\w+;", " ", mathml))
    except ElementTree.ParseError:  # it holds a character that XML forbids
        return ""
    for element in [*root.iter()]:
        if element.tag == "mfrac" and element.get("linethickness") == "0":  # as in \binom
            parts = list(element)
            element.tag, element.attrib, element[:] = "mtable", {}, []
            for part in parts:
                ElementTree.SubElement(ElementTree.SubElement(element, "mtr"), "mtd").append(part)
        elif element.tag == "mi" and len(element.text or "") > 1:  # a name, which is upright
            element.tag = "mtext"
    return ElementTree.tostring(root, "unicode", short_empty_elements=False)
