"""Making a PDF's Chinese searchable.

Where a character and a radical share a glyph, the browser records the radical. A search for 大小
would then miss ⼤⼩, which looks the same.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from pypdf import PdfWriter

# Fonts draw these radicals and these characters with one glyph. Unicode's normal forms join only
# the Kangxi radicals to their characters, and leave out this second block.
RADICALS = str.maketrans(
    "⺂⺃⺅⺉⺎⺏⺐⺒⺓⺔⺕⺖⺘⺙⺛⺞⺠⺡⺣⺤⺦⺨⺫⺭⺯⺰⺱⺹⺺⺾⺿⻂⻃⻄⻅⻆"
    "⻈⻉⻋⻌⻍⻎⻐⻑⻒⻓⻔⻖⻘⻙⻚⻛⻜⻝⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "乛乚亻刂兀尣尢巳幺彑彐忄扌攵旡歺民氵灬爫丬犭罒礻糹纟罓耂肀艹艹衤覀西见角"
    "讠贝车辶辶辶钅長镸长门阝青韦页风飞食飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)
# A line of a font's table that reads one glyph, or a run of them, as radicals.
RADICAL_ENTRY = re.compile(r"^<(\w+)> (?:<(\w+)> )?<(2[EF]\w\w)>$", re.MULTILINE)


def replace_radicals(writer: PdfWriter) -> None:
    for table in _character_tables(writer):
        if RADICAL_ENTRY.search(entries := table.get_data().decode("latin-1")):
            table.set_data(RADICAL_ENTRY.sub(_as_characters, entries).encode("latin-1"))


def _character_tables(writer: PdfWriter) -> Iterator[Any]:
    """Each font's table of the characters that its glyphs stand for."""
    pages: list[Any] = list(writer.pages)
    resources = [page["/Resources"] for page in pages]
    seen: set[int] = set()
    for used in resources:
        for link in (*used.get("/Font", {}).values(), *used.get("/XObject", {}).values()):
            if link.idnum not in seen:
                seen.add(link.idnum)
                if "/ToUnicode" in (item := link.get_object()):
                    yield item["/ToUnicode"]
                elif "/Resources" in item:  # a translucent group has fonts of its own
                    resources.append(item["/Resources"])


def _as_characters(entry: re.Match[str]) -> str:
    """A line of the table, with each radical replaced by its character."""
    first, last, start = entry.groups()
    count = int(last or first, 16) - int(first, 16) + 1
    radicals = "".join(chr(int(start, 16) + step) for step in range(count))
    characters = unicodedata.normalize("NFKC", radicals.translate(RADICALS))
    codes = " ".join(f"<{ord(character):04X}>" for character in characters)
    return f"<{first}> <{last}> [{codes}]" if last else f"<{first}> {codes}"
