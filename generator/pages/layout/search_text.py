"""A page's HTML as lines of plain text, with formulas as one would type them."""

import functools
import html
import re
from xml.etree.ElementTree import Element, ParseError, fromstring

HEADING = re.compile(r'\s*<h[2-6]\b[^>]* id="([^"]*)".*?</h[2-6]>', re.DOTALL)
DRAWING = re.compile(r"<svg\b.*?</svg>", re.DOTALL)
LABEL = re.compile(r"<text\b[^>]*>(.*?)</text>", re.DOTALL)
FORMULA = re.compile(r"<math\b.*?</math>", re.DOTALL)
NEXT_CELL = re.compile(r"</(?:t[hd]|dt|option)>\s*(?=<(?:t[hd]|dd|option)\b)|</li>(?=\s*<li><svg)")
BLOCK_END = re.compile(r"</(?:p|li|tr|h\d|div|pre|dd|summary)>|<br\b[^>]*>")
BREAK = "\ufdef"  # a noncharacter, so no text holds it

# How each MathML element joins its children. Any other sets them side by side.
FORMS = {
    "mfrac": "{}/{}",
    "msqrt": "√{}",
    "mroot": "{}^(1/{})",
    "msub": "{}_{}",
    "msup": "{}^{}",
    "msubsup": "{}_{}^{} ",
    "munder": "{}_{} ",
    "mover": "{}^{} ",
    "munderover": "{}_{}^{} ",
}
SPACED = set("=≈≠<>≤≥∼∝→∈")
BRACES = set("⏟⏞")


def lines_of(markup: str) -> list[str]:
    """A line for each paragraph, item, row or drawing."""
    text = DRAWING.sub(_labels, NEXT_CELL.sub(" · ", str(markup)))
    text = FORMULA.sub(lambda found: _formula(found[0]), text).replace("<sup>", "^")
    text = BLOCK_END.sub(BREAK, text)
    text = html.unescape(re.sub(r"<[^>]*>", "", text))
    lines = (" ".join(line.split()).strip(" ·") for line in text.split(BREAK))
    return [line for line in lines if line]


def _labels(drawing: re.Match[str]) -> str:
    """Its titles and legends, without the numbers along its axes."""
    labels = (re.sub(r"<[^>]*>", "", label) for label in LABEL.findall(drawing[0]))
    worded = dict.fromkeys(label for label in labels if any(map(str.isalpha, label)))
    return f"{BREAK}{' · '.join(worded)}{BREAK}" if worded else ""


@functools.lru_cache(4096)  # each language has the same ones
def _formula(mathml: str) -> str:
    try:
        return html.escape(_typed(fromstring(mathml)))
    except ParseError:  # HTML allows what XML does not, and its text is still worth finding
        return mathml


def _typed(element: Element) -> str:
    if element.tag == "mspace":
        return " "
    if element.tag in ("mi", "mn", "mo", "mtext"):
        text = "".join(element.itertext())
        is_name = element.tag != "mn" and len(text) > 1
        return f" {text} " if text in SPACED or is_name else text
    parts = [_typed(child) for child in element]
    if len(parts) == 2 and parts[1] in BRACES:
        return parts[0]
    if element.get("accent") == "true" or parts[-1:] == ["′"]:
        return "".join(parts)
    if element.tag == "msqrt":
        parts = ["".join(parts)]
    form = FORMS.get(element.tag, "")
    if parts and form.count("{}") == len(parts):
        return form.format(*map(_grouped, parts))
    if element.tag == "mtable":
        return "; ".join(row.rstrip(", ") for row in parts)
    return (" " if element.tag == "mtr" else "").join(parts)


def _grouped(part: str) -> str:
    """In brackets, unless it is one symbol or number, or is bracketed already."""
    part = part.strip()
    is_whole = re.fullmatch(r"[\d.]+|.\W?|\([^()]*\)", part)
    return part if is_whole else f"({part})"
