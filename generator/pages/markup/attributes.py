"""Pandoc's and Quarto's {#name .class key="value"}."""

import re
from typing import NamedTuple

ATTRIBUTE = r"""[#.][\w:.-]+|[\w-]+ *= *(?:"[^"]*"|'[^']*'|[^\s"'{}]+)|-(?=[\s}])"""
ATTRIBUTES = rf"\{{:?(?:[\s,]*(?:{ATTRIBUTE}))++\s*\}}"


class Attributes(NamedTuple):
    name: str
    classes: list[str]
    values: dict[str, str]

    @property
    def is_hidden(self) -> bool:
        """Whether Quarto would leave it out of a web page that has no profile or metadata set."""
        conditions = []
        for key, value in self.values.items():
            matches = key.endswith("-format") and value.startswith("html")
            if key.startswith("when-"):
                conditions.append(matches)
            elif key.startswith("unless-"):
                conditions.append(not matches)
        if "content-visible" in self.classes:
            return not all(conditions)
        return "hidden" in self.classes or ("content-hidden" in self.classes and all(conditions))


def read_attributes(text: str) -> Attributes:
    items = re.findall(ATTRIBUTE, text)
    pairs = (item.split("=", 1) for item in items if item[0] not in "#." and "=" in item)
    return Attributes(
        next((item[1:] for item in items if item[0] == "#"), ""),
        [item[1:] for item in items if item[0] == "."],
        {key.strip(): unquoted(value) for key, value in pairs},
    )


def split_attributes(text: str) -> tuple[str, Attributes]:
    """A heading or a caption, and the attributes that end it. A bare {k=3} is only text."""
    found = re.search(rf"\s*(?=\{{:? *[#.-]){ATTRIBUTES}\s*$", text) if "{" in text else None
    if not found:
        return text, Attributes("", [], {})
    return text[: found.start()], read_attributes(found[0])


def unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if re.fullmatch(r"""(?s)".*"|'.*'""", value) else value
