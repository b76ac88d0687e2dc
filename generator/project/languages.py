"""The languages that a report can be in."""

from collections.abc import Collection

ENGLISH, TRADITIONAL, SIMPLIFIED = "en", "zh-Hant", "zh-Hans"


def source_of(code: str, languages: Collection[str]) -> str:
    """The language whose files this one reads: Simplified is derived from any Traditional."""
    return TRADITIONAL if code == SIMPLIFIED and TRADITIONAL in languages else code
