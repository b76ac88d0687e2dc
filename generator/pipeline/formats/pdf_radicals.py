"""Making a PDF's Chinese searchable.

Where a character and a radical share a glyph, the browser records the radical. A search for 大小
would then miss ⼤⼩, which looks the same.
"""

import re
import unicodedata

from pypdf import PdfReader
from pypdf.generic import StreamObject

# Fonts draw these radicals and these characters with one glyph. Unicode's normal forms join only
# the Kangxi radicals to their characters, and leave out this second block.
RADICALS = str.maketrans(
    "⺂⺃⺅⺉⺎⺏⺐⺒⺓⺔⺕⺖⺘⺙⺛⺞⺠⺡⺣⺤⺦⺨⺫⺭⺯⺰⺱⺹⺺⺾⺿⻂⻃⻄⻅⻆"
    "⻈⻉⻋⻌⻍⻎⻐⻑⻒⻓⻔⻖⻘⻙⻚⻛⻜⻝⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "乛乚亻刂兀尣尢巳幺彑彐忄扌攵旡歺民氵灬爫丬犭罒礻糹纟罓耂肀艹艹衤覀西见角"
    "讠贝车辶辶辶钅長镸长门阝青韦页风飞食飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)
TABLE = re.compile(rb"/ToUnicode (\d+) 0 R")
# A line of a font's table that reads one glyph, or a run of them, as radicals.
RADICAL_ENTRY = re.compile(r"^<(\w+)> (?:<(\w+)> )?<(2[EF]\w\w)>$", re.MULTILINE)


def replace_radicals(pdf: bytes, reader: PdfReader) -> list[StreamObject]:
    """Mend the fonts' tables of characters in the reader of `pdf`, and give those that changed."""
    changed = []
    for number in TABLE.findall(pdf):  # much faster than parsing every font
        table = reader.get_object(int(number))
        if isinstance(table, StreamObject):
            entries, count = RADICAL_ENTRY.subn(_as_characters, table.get_data().decode("latin-1"))
            if count:
                table.set_data(entries.encode("latin-1"))
                changed.append(table)
    return changed


def _as_characters(entry: re.Match[str]) -> str:
    """A line of the table, with each radical replaced by its character."""
    first, last, start = entry.groups()
    count = int(last or first, 16) - int(first, 16) + 1
    radicals = "".join(chr(int(start, 16) + step) for step in range(count))
    characters = unicodedata.normalize("NFKC", radicals.translate(RADICALS))
    codes = " ".join(f"<{ord(character):04X}>" for character in characters)
    return f"<{first}> <{last}> [{codes}]" if last else f"<{first}> {codes}"
