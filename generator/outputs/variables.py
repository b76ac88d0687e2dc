"""The plain forms that a script's arrays, frames and objects take, so that prose can cite them."""

from dataclasses import dataclass
from typing import Any

ADVICE = "Put the number that you want in a variable of its own, and cite that."


class Array(list[Any]):
    """An array or a column. `facts` holds its `shape`, `mean()` and so on."""

    facts: dict[str, Any]


class Labelled(Array):
    """A pandas column. As there, `[key]` goes by label, and `.iloc[n]` by place."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return super().__getitem__(key)
        found = [value for label, value in self.items() if label in (key, str(key))]
        if len(found) > 1:
            raise ValueError(f"Several rows have the label {key!r}. Use .iloc[n] for the nth.")
        if not found:
            raise KeyError(key)
        return found[0]

    def items(self) -> list[tuple[Any, Any]]:
        return list(zip(self.facts["index"], self, strict=True))


class Group(dict[Any, Any]):
    """A dict, or an object's attributes."""

    facts: dict[str, Any]


class Frame(Group):
    """A frame's columns by name. Its length is its number of rows."""

    def __len__(self) -> int:
        return int(self.facts["shape"][0])

    @property
    def iloc(self) -> list[dict[Any, Any]]:
        return [dict(zip(self, row, strict=True)) for row in zip(*self.values(), strict=True)]


@dataclass(frozen=True)
class Answer:
    """What a method returned when the script ended."""

    value: Any

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments or options:
            raise ValueError(f"In prose, this takes no arguments. {ADVICE}")
        return self.value


@dataclass(frozen=True)
class Omitted:
    """A value too large or too strange to keep."""

    what: str
    facts: dict[str, Any]

    def __len__(self) -> int:
        if "shape" not in self.facts:
            raise self.refusal()
        return int(self.facts["shape"][0])

    def __getitem__(self, key: Any) -> Any:
        raise self.refusal()

    def refusal(self) -> ValueError:
        return ValueError(f"This is {self.what}, which prose can't cite. {ADVICE}")
