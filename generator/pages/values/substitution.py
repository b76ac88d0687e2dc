"""Filling results into prose, which is a Jinja template with delimiters that TeX never uses."""

import functools
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from types import CodeType
from typing import Any

from jinja2 import Environment, StrictUndefined, TemplateSyntaxError, Undefined, nodes, pass_context

from generator.errors import ReportError, last_place, suggest
from generator.outputs.variables import ADVICE, Answer, Array, Group, Labelled, Omitted
from generator.pages.article.sources import Prose
from generator.pages.fragments import typeset
from generator.pages.languages.language import Language
from generator.pages.markup.stash import TOKEN, Stash
from generator.pages.values.scope import Scope
from generator.text import brief, fixed, named, number, percent, space_between, spoken

# A line of nothing but statements leaves no blank line. Its break moves inside the last tag, so
# errors keep their line numbers.
STATEMENT_LINE = re.compile(
    r"^[ \t]*((?:<%(?!=)(?:(?!%>).)*%>)*?<%(?!=)(?:(?!%>).)*?)(-?%>)[ \t]*\n", re.M
)
BESIDE_A_VALUE = re.compile(f"(?<={TOKEN.pattern}) (?=.)|(?<=.) (?={TOKEN.pattern})")
FORMATS = {"digits": number, "brief": brief, "percent": percent, "fixed": fixed}
FUNCTIONS = (abs, len, max, min, round, sum)


class Name(str):
    """A column's name, say: as written to a filter or a comparison, and translated when shown."""


class ProseEnvironment(Environment):
    scope: Scope

    def __init__(self, show: Callable[[Any], str] = str, **options: Any) -> None:
        # With the context, Jinja shows no constant while it compiles, so the code suits any page.
        finalize = pass_context(lambda _, value: show(value))
        delimiters = "<%", "%>", "<%=", "%>", "<%#", "%>"
        super().__init__(*delimiters, finalize=finalize, optimized=False, **options)
        self.filters |= {name: _for_each(format) for name, format in FORMATS.items()}
        self.globals |= {function.__name__: function for function in FUNCTIONS}

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A result named `values` or `items` wins over the dict method."""
        if attribute in _facts(obj) and attribute in _labels(obj):
            raise ValueError(
                f'This is both a label and a property. Write ["{attribute}"]. {ADVICE}'
            )
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, list) and isinstance(argument, tuple):  # as in matrix[0, 1]
            return functools.reduce(self.getitem, argument, obj)
        # A key such as True is stored as its text, and a column's name may be marked.
        keys = (argument, str(argument), named(str(argument))) if isinstance(obj, dict) else ()
        if found := [obj[key] for key in keys if isinstance(key, Hashable) and key in obj]:
            value = found[0]
        elif isinstance(argument, str) and argument in _facts(obj) and argument not in _labels(obj):
            value = obj.facts[argument]
        else:
            value = super().getitem(obj, argument)
        self.scope.follow(obj, argument, value)
        is_name = isinstance(value, str) and value == named(spoken(value))
        return Name(spoken(value)) if is_name else value


def _facts(value: Any) -> Mapping[str, Any]:
    return value.facts if isinstance(value, Array | Group | Omitted) else {}


def _labels(value: Any) -> Collection[Any]:
    return value if isinstance(value, Group) else _facts(value).get("index", ())


@functools.lru_cache(512)
def compiled(text: str) -> tuple[CodeType, list[str]]:
    """The template's code and the names that it uses. It needs no results, so it can be early."""
    environment = ProseEnvironment()
    tree = environment.parse(STATEMENT_LINE.sub(r"\1\n\2", text))
    return environment.compile(tree), sorted({node.name for node in tree.find_all(nodes.Name)})


def cite(prose: Prose, scope: Scope, language: Language, stash: Stash) -> str:
    """Markdown in which each cited value is a token of the stash."""

    class Unknown(StrictUndefined):
        @property
        def _undefined_message(self) -> str:
            return self._undefined_hint or _no_such(
                self._undefined_name, self._undefined_obj, scope
            )

    def kept(value: Any) -> str:
        text = _worded(value, scope, language)
        return stash.keep(text, typeset(text)) if text else ""

    def spaced(space: re.Match[str]) -> str:
        left, right = space.string[space.start() - 1], space.string[space.end()]
        return space_between(stash.as_text(left), stash.as_text(right))

    environment = ProseEnvironment(kept, undefined=Unknown)
    environment.scope = scope
    try:
        code, names = compiled(prose.text)
        template = environment.template_class.from_code(environment, code, environment.globals)
        text = template.render({name: scope[name] for name in names if name in scope})
    except TemplateSyntaxError as error:
        raise ReportError(f"Bad template tag: {error.message}", prose.file, error.lineno) from error
    except SyntaxError as error:  # Jinja parses a[:, 1], but can't compile it
        found = re.search(r"<%[^%]*(:\s*,|,\s*:)", prose.text)
        line = prose.text.count("\n", 0, found.end()) + 1 if found else None
        raise ReportError(f"Prose can't slice by column. {ADVICE}", prose.file, line) from error
    except Exception as error:
        if getattr(error, "file", None) or not (place := last_place(error, "<template>".__eq__)):
            raise  # such as the failure of another chapter, whose results this one waited for
        raise ReportError(str(error), prose.file, place[1]) from error
    return BESIDE_A_VALUE.sub(spaced, text)


def _worded(value: Any, scope: Scope, language: Language) -> str:
    scope.show(value)
    match value:
        case Omitted():
            raise value.refusal()
        case Answer():
            return _worded(value(), scope, language)
        case Name():
            return language.rename(value)
        case bool() | str() | Undefined():
            return language.speak(str(value))
        case None:
            return "—"
        case int() | float():
            return number(value)
        case Mapping():
            raise ValueError(f"This is a group of values. {suggest('', map(str, value))}")
    return language.listed([_worded(item, scope, language) for item in value])


def _no_such(name: Any, owner: Any, scope: Scope) -> str:
    if isinstance(owner, Labelled) and isinstance(name, int):
        return f"No row has the label {name}. For the row at that place, write .iloc[{name}]."
    if isinstance(owner, list) and isinstance(name, int):
        return f"There is no item {name} in this list of {len(owner)}. Count from 0."
    if owner is scope.chapters:
        return f"report.toml lists no chapter '{name}'. {suggest('', owner)}"
    if isinstance(owner, Group):
        advice = f"{suggest(str(name), map(str, owner.keys()))} {ADVICE}"
    elif isinstance(owner, Mapping):
        advice = suggest(str(name), map(str, owner))
    elif isinstance(owner, list | int | float | str):
        advice = suggest(str(name), map(str, _labels(owner))) if _labels(owner) else ADVICE
    elif isinstance(params := scope["params"], dict) and name in params:
        advice = f"Did you mean 'params.{name}'?"
    elif scope.has_script:
        variables = [other for other in scope if other not in ("seed", "chapters", "params")]
        advice = f"{suggest(str(name), variables)} Prose can't cite a variable inside a function."
    elif scope.keys() == {"seed", "chapters", "params"}:
        advice = "This page has no results. Does its chapter.toml name any code?"
    else:
        advice = suggest(str(name), scope)
    return f"There is no value '{name}'. {advice}"


def _for_each(format: Any) -> Any:
    def apply(value: Any, *options: Any, **named: Any) -> Any:
        if isinstance(value, int | float):
            return format(value, *options, **named)
        if isinstance(value, Answer):
            return apply(value(), *options, **named)
        if isinstance(value, Omitted):
            raise value.refusal()
        if isinstance(value, str | dict):
            raise TypeError(f"Only a number can be formatted, not {value!r:.40}.")
        return None if value is None else [apply(item, *options, **named) for item in value]

    return apply
