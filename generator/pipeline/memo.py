"""Work that is kept until something it read has changed.

Prose and templates can read any chapter or file, so no key can say beforehand what they depend on.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

from generator.project.cache import Cache
from generator.project.inputs import digest

T = TypeVar("T")
Version = Callable[[str], object]  # of the thing with this name, as it is now


class Memo:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._versions: dict[str, Version] = {}  # for each kind of thing that can be read
        self._read: dict[tuple[str, str], object] = {}

    def watch(self, kind: str, value: Callable[[str], T], version: Version) -> Callable[[str], T]:
        """A function like `value`, which notes each name that it is asked for."""
        self._versions[kind] = version

        def read(name: str) -> T:
            self._read[kind, name] = version(name)
            return value(name)

        return read

    def reuse(self, key: str, compute: Callable[[], T]) -> tuple[T, str]:
        """The value and its version. The key must cover all else that it depends on."""
        kept: tuple[T, dict[tuple[str, str], object]] | None = self._cache.get(key)
        if kept is None or any(self._versions[k](n) != then for (k, n), then in kept[1].items()):
            self._read = {}
            kept = self._cache.put(key, (compute(), self._read))
            self._read = {}
        return kept[0], digest(key, kept[1])


class Lookup(Mapping[str, T]):
    """A mapping that gets each value only when it is asked for."""

    def __init__(self, names: Collection[str], value: Callable[[str], T]) -> None:
        self._names, self._value = names, value

    def __getitem__(self, name: str) -> T:
        if name not in self._names:
            raise KeyError(name)
        return self._value(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
