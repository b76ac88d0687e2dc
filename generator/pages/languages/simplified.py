"""Mainland Chinese from Taiwan's: a glossary first, and OpenCC for the rest."""

import functools
import re
from collections.abc import Mapping
from typing import Any

TAG = r"<%.*?%>"
# Template tags, link targets and code name things in the results and on disk, so they stay.
NAMES = rf"{TAG}|\]\([^)]*\)|`[^`\n]+`"
# A row is 列 in Taiwan and 行 on the mainland, and a column the reverse. But 行 is also a line.
COUNT = "[0-9A-Za-z一二三四五六七八九十兩幾每各些該這那同整首末 \U00100000-\U0010fffd]"
ROW = f"{COUNT}列(?![出入印表舉為])"
COLUMN = (
    f"(?:{COUNT}行|行(?=數))(?![程動政銷業星走駛列文字指註向]|為(?![一第])|的?(?:程式|輸出)|.?代碼)"
)
DATA = "矩陣|向量|特徵|變數|表格|樣本"
CODE = "程式|迴圈|檔案|函式|輸出|指令"
STRING = r"""("[^"]*"|'[^']*')"""
# In a tag, a string is wording unless it is a key, an argument or one side of a comparison.
WORDING = re.compile(
    rf"""(?<!join)(?<!default)(?<=[\w\])])\((?:{STRING}|[^()"'])*\) | \[\s*["'][^\]]*\]
    | (?:[=!]=|\bin\b)\s*{STRING} | {STRING}\s*(?:[=!]=|\bin\b|not\ in\b|:)
    | (?P<words>{STRING})""",
    re.VERBOSE,
)


def simplify(text: str, glossary: Mapping[str, str]) -> str:
    pieces = _names_and_terms(tuple(glossary)).split(text)
    columns = _columns(pieces, glossary)
    for index in range(1, len(pieces), 2):
        piece = pieces[index]
        if piece in glossary:
            pieces[index] = glossary[piece]
        elif piece.startswith("<%"):
            pieces[index] = simplify_tags(piece, glossary)
        elif piece[-1] in "行列":
            pieces[index] = _opencc().convert(piece[:-1]) + ("列" if index in columns else "行")
    pieces[0::2] = _opencc().convert("\x1f".join(pieces[0::2])).split("\x1f")
    return "".join(pieces)


def simplify_tags(text: str, glossary: Mapping[str, str]) -> str:
    """Convert only the wording in template tags: "成立" changes, and ["水"] does not."""

    def wording(found: re.Match[str]) -> str:
        return simplify(found[0], glossary) if found["words"] else found[0]

    def tag(found: re.Match[str]) -> str:
        return found[0] if found[0].isascii() else WORDING.sub(wording, found[0])

    return re.sub(TAG, tag, text, flags=re.DOTALL)


def _columns(pieces: list[str], glossary: Mapping[str, str]) -> set[int]:
    """Which pieces are a 行 that means a column, in a text whose 列 become 行.

    It is one if it stands beside a row, or in a sentence about data where 欄 is never the word.
    """
    rows, columns, data, code = set(), set(), set(), set()  # the sentences that speak of each
    sentence, candidates = 0, {}  # each 行's index, and its sentence
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            for number, part in enumerate(re.split("[。！？]", piece)):
                sentence += number > 0
                data |= {sentence} if re.search(DATA, part) else set()
                code |= {sentence} if re.search(CODE, part) else set()
        elif re.search(CODE, piece):
            code.add(sentence)
        elif re.search(DATA, piece) and "列" not in piece:
            data.add(sentence)
        elif "欄" in piece and "列" in glossary.get(piece, ""):
            columns.add(sentence)
        elif "列" in piece and "行" not in piece and "行" in glossary.get(piece, "行"):
            rows.add(sentence)
        elif piece[-1] == "行" and piece not in glossary:
            candidates[index] = sentence
    wanted = rows - columns
    if rows and not columns:
        wanted |= ({row + step for row in rows for step in (-1, 1)} | data) - code
    return {index for index, at in candidates.items() if at in wanted}


@functools.cache
def _names_and_terms(terms: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = map(re.escape, sorted(terms, key=len, reverse=True))
    return re.compile(f"({'|'.join([NAMES, *longest_first, ROW, COLUMN])})", re.DOTALL)


@functools.cache
def _opencc() -> Any:
    from opencc import OpenCC

    return OpenCC("tw2sp")
