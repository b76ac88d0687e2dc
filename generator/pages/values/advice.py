"""What to tell an author who cites a value that is not there."""

from collections.abc import Mapping
from typing import Any

from jinja2.utils import missing

from generator.errors import suggest
from generator.outputs.variables import ADVICE, Frame, Instance, Labelled
from generator.pages.values.scope import Results, Scope

ON_EVERY_PAGE = {"seed", "chapters", "params"}


def no_such_value(name: Any, owner: Any, scope: Scope) -> str:
    """`name` was looked up in `owner`, which is Jinja's `missing` for a name that stands alone."""
    if isinstance(owner, Labelled) and isinstance(name, int):
        return f"No row has the label {name}. For the row at that place, write .iloc[{name}]."
    if isinstance(owner, list) and isinstance(name, int):
        return f"There is no item {name} in this list of {len(owner)}. Count from 0."
    if owner is scope.chapters:
        return f"report.toml lists no chapter '{name}'. {suggest('', owner)}"
    is_dict = isinstance(owner, dict) and not isinstance(owner, Frame)
    if is_dict and scope.is_from_script(owner) and not isinstance(name, str):
        return f"There is no key {name!r}. {suggest('', map(repr, owner))}"
    chapter = scope.own if owner is missing else owner
    if isinstance(chapter, Results) and chapter.is_saved():
        advice = (
            "With --saved, or run = false, the code does not run and leaves no variables. "
            "Run it, or write the number in the text."
        )
    elif owner is missing:
        advice = _for_a_name(name, scope)
    else:
        advice = _for_a_part(str(name), owner, scope)
    return f"There is no value '{name}'. {advice}"


def _for_a_name(name: str, scope: Scope) -> str:
    params = scope["params"]
    if isinstance(params, dict) and name in params:
        return f"Did you mean 'params.{name}'?"
    if scope.has_script:
        variables = [other for other in scope if other not in ON_EVERY_PAGE]
        return (
            f"{suggest(name, variables)} Prose can't cite a variable inside a function, "
            "except as main.NAME for one in main()."
        )
    if scope.keys() == ON_EVERY_PAGE:
        return "This page has no results. Does its chapter.toml name any code?"
    return suggest(name, scope)


def _for_a_part(name: str, owner: Any, scope: Scope) -> str:
    if isinstance(owner, Instance | Frame):
        known = owner.keys() if isinstance(owner, Frame) else owner.facts
        return f"{suggest(name, map(str, known))} {ADVICE}"
    if isinstance(owner, dict) and scope.is_from_script(owner):
        keys = (key if type(key) is str else f"[{key!r}]" for key in owner)
        return f"{suggest(name, keys)} {ADVICE}"
    if isinstance(owner, Mapping):
        return suggest(name, map(str, owner))
    if isinstance(owner, Labelled) and name not in owner.taken:
        return suggest(name, map(str, owner.labels))
    return ADVICE
