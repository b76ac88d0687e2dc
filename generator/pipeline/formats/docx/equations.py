"""Formulas as Word's own equations, with the numbers that the page gave them."""

import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from generator.pages.markup.maths import ROW_NUMBER
from generator.pages.markup.nodes import Formula, text_of
from generator.pipeline.formats.docx.pandoc import Json, Pandoc, node, paragraph, raw_block, text

ENVIRONMENT = re.compile(r"(?s)\\begin\{(equation|align|gather|multline)\*?\}(.*)\\end\{\1\*?\}")
TOKEN = re.compile(r"\\begin\b|\\end\b|\\\\(?:\[[^\]]*\])?|\\.|[{}&]")
ROW_START = '<mtr><mtd style="width: 50%'  # in MathML, a row that has room for a number
NUMBER_WIDTH = 40  # points


class Equations:
    """Pandoc reads less TeX than the page does. Where it fails, it gets the page's MathML."""

    def __init__(self, pandoc: Pandoc, tell: Callable[[str], None]) -> None:
        self._pandoc, self._tell = pandoc, tell
        self._made: list[tuple[Json, Formula]] = []

    def inline(self, formula: Formula) -> Json:
        if re.search(r'style="[^"]*color:|<menclose', formula.mathml):
            self._tell(f"Word may lack the colours or strokes of the formula {text_of(formula)}")
        self._made.append((made := _math(formula.tex, formula.is_display), formula))
        return made

    def numbered(self, formula: Formula, label: Callable[[str], Json], width: float) -> list[Json]:
        """A table with no rules, which is how Word's users set a number beside an equation."""
        widths = [round(20 * each) for each in (NUMBER_WIDTH, width - 2 * NUMBER_WIDTH)]
        widths.append(widths[0])
        grid = "".join(f'<w:gridCol w:w="{each}"/>' for each in widths)
        start = '<w:tbl><w:tblPr><w:tblW w:w="5000" w:type="pct"/><w:tblLayout w:type="fixed"/>'
        blocks = [raw_block(f"{start}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>")]
        for row, number in _rows(formula):
            contents = [text(""), self.inline(row), label(number) if number else text("")]
            blocks.append(raw_block("<w:tr>"))
            for each, content, style in zip(
                widths, contents, ("Centred", "Centred", "Flush Right"), strict=True
            ):
                cell = f'<w:tcW w:w="{each}" w:type="dxa"/><w:vAlign w:val="center"/>'
                blocks.append(raw_block(f"<w:tc><w:tcPr>{cell}</w:tcPr>"))
                blocks += [paragraph(style, [content]), raw_block("</w:tc>")]
            blocks.append(raw_block("</w:tr>"))
        return [*blocks, raw_block("</w:tbl>")]

    def restate(self, unread: set[str]) -> bool:
        """Take from its MathML each formula whose TeX is among these. Says if there was any."""
        chosen = [(made, f) for made, f in self._made if made["t"] == "Math" and f.tex in unread]
        found = self._pandoc.tex_of([_plain_mathml(formula) for _, formula in chosen])
        for (made, formula), tex in zip(chosen, found, strict=True):
            made.update(_math(tex, formula.is_display) if tex else text(text_of(formula)))
            if not tex:
                self._tell(f"This formula is only text in Word: {text_of(formula)}")
        return bool(chosen)


def _math(tex: str, is_display: bool) -> Json:
    return node("Math", node("DisplayMath" if is_display else "InlineMath"), tex)


def _rows(formula: Formula) -> Iterator[tuple[Formula, str]]:
    """Each row that has a place for a number, as an equation of its own, and that number."""
    whole = ENVIRONMENT.fullmatch(formula.tex)
    texts = _split(whole[2]) if whole and formula.numbers[1:] else [formula.tex]
    body = formula.mathml.rpartition("</mtable>")[0]
    mathml = [f"<math><mtable>{ROW_START}{row}</mtable></math>" for row in body.split(ROW_START)]
    if not len(texts) == len(mathml[1:]) == len(formula.numbers):
        yield formula, " ".join(filter(None, formula.numbers))
        return
    for tex, row, number in zip(texts, mathml[1:], formula.numbers, strict=True):
        yield Formula(tex, True, row, (number,)), number


def _split(tex: str) -> list[str]:
    """The rows of an environment, without the marks that align them."""
    depth = 0

    def visit(token: re.Match[str]) -> str:
        nonlocal depth
        depth += (token[0] in ("{", r"\begin")) - (token[0] in ("}", r"\end"))
        if depth == 0 and token[0].startswith(("&", r"\\")):
            return " " if token[0] == "&" else "\0"
        return token[0]

    return [row.strip() for row in TOKEN.sub(visit, tex).strip().removesuffix("\0").split("\0")]


def _plain_mathml(formula: Formula) -> str:
    """Without what Pandoc would misread, or the numbers that are set beside it."""
    mathml = ROW_NUMBER.sub("</mtr>", formula.mathml) if formula.numbers else formula.mathml
    root = ElementTree.fromstring(re.sub(r"&(?!(amp|lt|gt|quot);|#)\w+;", "", mathml))
    for element in [*root.iter()]:
        if element.tag == "mfrac" and element.get("linethickness") == "0":  # as in \binom
            parts, element.tag, element.attrib, element[:] = [*element], "mtable", {}, []
            for part in parts:
                ElementTree.SubElement(ElementTree.SubElement(element, "mtr"), "mtd").append(part)
        elif element.tag == "mi" and len(element.text or "") > 1:  # a name, which is upright
            element.tag = "mtext"
    return ElementTree.tostring(root, "unicode", short_empty_elements=False)
