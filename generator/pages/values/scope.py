"""What a page can cite, and a record of which of a script's variables it did.

Only those are published, so a key or a private table that the script holds stays private.
"""

from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from generator.errors import ReportError, suggest
from generator.outputs import Outputs
from generator.outputs.variables import Answer, Variables

if TYPE_CHECKING:
    from generator.pages.values.redraws import Redraws

Origin = tuple[str, str]  # a chapter's slug, and an expression such as `losses[-1]`


class Seed(int):
    """It is shown as it would be typed, without separators."""


class Scope(ChainMap[str, Any]):
    """The names that a page's tags see: its chapter's values, `seed` and `chapters`."""

    def __init__(
        self,
        slug: str,
        seed: int,
        outputs: Mapping[str, Outputs],
        own_experiments: Collection[str] = (),
        records_experiments: bool = False,
    ) -> None:
        """`own_experiments` are the chapters with an experiment.py of the author's.

        All of an experiment's values are published, unless `records_experiments` is set, as it
        is when the answers are left out. They are then treated like a script's.
        """
        self._slug, self._outputs = slug, outputs
        self._own_experiments, self.records_experiments = own_experiments, records_experiments
        self.cited: dict[str, dict[str, Any]] = {}  # by slug, then by expression
        # Texts and collections that were read, by id. Holding each keeps its id from being reused.
        self._read: dict[int, tuple[Origin, object]] = {}
        self.last_read = slug  # the chapter whose value was read last
        self.chapters = {name: Results(name, self) for name in outputs}
        self.own = self.chapters[slug]
        super().__init__(self.own, {"seed": Seed(seed), "chapters": self.chapters})  # type: ignore[arg-type]

    @property
    def has_script(self) -> bool:
        return bool(self.outputs_of(self._slug).cells)

    def is_reading_a_script(self) -> bool:
        """Whether the value last read is from the author's code, rather than a built-in kind.

        The two show their numbers differently.
        """
        return self.last_read in self._own_experiments or not self.outputs_of(self.last_read).values

    def end_tag(self) -> None:
        """A number from no chapter, such as a constant, is shown as this chapter's are."""
        own = self.outputs_of(self._slug)
        if own.values or own.cells:
            self.last_read = self._slug

    def is_from_script(self, value: object) -> bool:
        """Whether it is a script's variable, or a part of one."""
        if id(value) not in self._read:
            return False
        (slug, _), _ = self._read[id(value)]
        return not self.outputs_of(slug).values

    def outputs_of(self, slug: str) -> Outputs:
        if slug not in self._outputs:
            raise ReportError(f"There is no chapter '{slug}'. {suggest(slug, self._outputs)}")
        return self._outputs[slug]

    def redraws_of(self, slug: str) -> "Redraws":
        from generator.pages.values.redraws import Redraws

        outputs = self.outputs_of(slug)
        redraws = Redraws(outputs.redraws or [], outputs.params["redraws"].get("vary"))
        redraws.cited = self.cited.setdefault(slug, {}).setdefault("redraws", {})
        return redraws

    def note_read(self, origin: Origin, value: Any) -> None:
        """A number counts as cited at once. A text or a list does only if it is shown."""
        if isinstance(value, Answer):
            slug, expression = origin
            self.publish((slug, f"{expression}()"), value())
        elif isinstance(value, int | float | Decimal | Fraction):
            self.publish(origin, value)
        else:
            self._read[id(value)] = origin, value

    def note_part(self, owner: object, key: object, value: Any) -> None:
        """The value was read as an item or an attribute of the owner."""
        if id(owner) in self._read:
            (slug, expression), _ = self._read[id(owner)]
            is_name = isinstance(key, str) and key.isidentifier()
            self.note_read((slug, expression + (f".{key}" if is_name else f"[{key!r}]")), value)

    def note_shown(self, value: object) -> None:
        if id(value) in self._read:
            self.publish(*self._read[id(value)])

    def publish(self, origin: Origin, value: Any) -> None:
        slug, expression = origin
        self.cited.setdefault(slug, {})[expression] = value


class Results(Mapping[str, Any]):
    """One chapter's values. Nothing is loaded, or waited for, until it is asked for."""

    def __init__(self, slug: str, scope: Scope) -> None:
        self._slug, self._scope = slug, scope
        self._variables: Variables | None = None

    def __getitem__(self, name: str) -> Any:
        outputs = self._scope.outputs_of(self._slug)
        self._scope.last_read = self._slug
        if name == "redraws" and outputs.redraws:
            return self._scope.redraws_of(self._slug)
        if name not in outputs.variables:
            # The rows of the user's datasets stay private, even if a tag reads them.
            if self._scope.records_experiments and name in outputs.values.keys() - {"datasets"}:
                self._scope.note_read((self._slug, name), outputs.values[name])
            return ({"params": outputs.params} | outputs.values)[name]
        if self._variables is None:
            self._variables = Variables(outputs.variables)
        self._scope.note_read((self._slug, name), self._variables[name])
        return self._variables[name]

    def is_saved(self) -> bool:
        """Whether the chapter shows a notebook's saved outputs, and so has no variables."""
        return self._scope.outputs_of(self._slug).params.get("run") is False

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _names(self) -> dict[str, None]:
        outputs = self._scope.outputs_of(self._slug)
        redraws = ["redraws"] if outputs.redraws else []
        return dict.fromkeys(["params", *outputs.values, *outputs.variables, *redraws])
