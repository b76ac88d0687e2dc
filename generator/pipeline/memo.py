"""Work that is kept until something it read has changed.

Prose and templates can read any chapter or file, so no key can say beforehand what they depend on.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

from generator.project.cache import Cache
from generator.project.inputs import digest

T = TypeVar("T")
Version = Callable[[str], object]  # of the thing with this name, as it is now
Reads = dict[tuple[str, str], object]  # the version of each thing, by its kind and its name


class Memo:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._versions: dict[str, Version] = {}  # for each kind of thing that can be read
        self._read: Reads = {}

    def watch(self, kind: str, value: Callable[[str], T], version: Version) -> Callable[[str], T]:
        """A function like `value`, which notes each name that it is asked for."""
        self._versions[kind] = version

        def read(name: str) -> T:
            self._read[kind, name] = version(name)
            return value(name)

        return read

    def reuse(self, key: str, compute: Callable[[], T]) -> tuple[T, str]:
        """The value and its version. The key must cover all else that it depends on."""
        kept: tuple[T, Reads] | None = self._cache.get(key)
        if kept is None or not self._still_hold(kept[1]):
            self._read = {}
            kept = self._cache.put(key, (compute(), self._read))
            self._read = {}  # so that later reads are not added to what was just kept
        value, reads = kept
        return value, digest(key, reads)

    def _still_hold(self, reads: Reads) -> bool:
        return all(self._versions[kind](name) == then for (kind, name), then in reads.items())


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
