"""The lengths that set a printed page, such as `font_size = 11` and `margin = "2cm"`."""

import re
from collections.abc import Iterator

# By the names that CSS gives them.
PAPER_MILLIMETRES = {
    "A3": (297, 420),
    "A4": (210, 297),
    "A5": (148, 210),
    "B4": (250, 353),
    "B5": (176, 250),
    "Letter": (215.9, 279.4),
    "Legal": (215.9, 355.6),
}
POINTS_IN = {"pt": 1, "px": 0.75, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72}
LENGTH = re.compile(rf"(\d*\.?\d+) *({'|'.join(POINTS_IN)})?")

# Each setting's unit where none is written, its least and greatest value in that, and an example.
RANGES = {"font_size": ("pt", 8, 24, "11pt"), "margin": ("mm", 5, 50, "2cm")}


def points(written: str | float, default_unit: str) -> float:
    """Raises ValueError if it is not a length."""
    found = LENGTH.fullmatch(str(written).strip().lower())
    if found is None:
        raise ValueError(f"'{written}' is not a length.")
    return float(found[1]) * POINTS_IN[found[2] or default_unit]


def length_faults(font_size: str | float, margin: str | float) -> Iterator[tuple[str, str]]:
    """The key of each bad setting, and its fix. An empty text is a setting that was not given."""
    for key, written in {"font_size": font_size, "margin": margin}.items():
        if written == "":
            continue
        unit, least, greatest, example = RANGES[key]
        advice = f'Write one number and its unit ({", ".join(POINTS_IN)}), such as "{example}".'
        try:
            size = round(points(written, unit) / POINTS_IN[unit], 6)
        except ValueError as error:
            yield key, f"{error} {advice}"
        else:
            if not least <= size <= greatest:
                allowed = f"must be from {least} to {greatest} {unit}"
                yield key, f"{key} is {size:g} {unit}, and {allowed}. {advice}"
