"""Filling results into prose, which is a Jinja template with delimiters that TeX never uses."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from types import CodeType
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, nodes, pass_context
from jinja2.utils import missing

from generator.errors import ReportError, last_place, suggest
from generator.outputs.numbers import untyped
from generator.outputs.variables import ADVICE, Answer, Frame, Instance, Labelled
from generator.pages.article.sources import Prose
from generator.pages.fragments import typeset
from generator.pages.languages.language import Language
from generator.pages.markup.nodes import Value
from generator.pages.markup.stash import TOKEN, Stash
from generator.pages.values.limits import STEP
from generator.pages.values.sandbox import Formatted, Number, Sandbox
from generator.pages.values.scope import Results, Scope, Seed
from generator.pages.values.syntax import ColumnSlice
from generator.text import (
    brief,
    cited,
    enough_digits,
    fixed,
    named,
    number,
    percent,
    significant,
    space_between,
    spoken,
    unpadded,
    with_separators,
)

# A line of nothing but statements leaves no blank line. Its break moves inside the last tag, so
# errors keep their line numbers.
STATEMENT_LINE = re.compile(
    r"^[ \t]*((?:<%(?!=)(?:(?!%>).)*%>)*?<%(?!=)(?:(?!%>).)*?)(-?%>)[ \t]*\n", re.M
)
BESIDE_A_VALUE = re.compile(f"(?<={TOKEN.pattern}) (?=.)|(?<=.) (?={TOKEN.pattern})")
FORMATS = {"digits": significant, "brief": brief, "percent": percent, "fixed": fixed}
MAX_GROWTH = 1_000_000  # characters that tags may add to a page


class Name(str):
    """A column's name, say: as written to a filter or a comparison, and translated when shown."""


class ProseEnvironment(Sandbox):
    scope: Scope

    def __init__(self, show: Callable[[Any], str] = str, **options: Any) -> None:
        # With the context, Jinja shows no constant while it compiles, so the code suits any page.
        finalize = pass_context(lambda _, value: show(value))
        filters = {name: functools.partial(self._format, name) for name in FORMATS}
        super().__init__(filters, finalize=finalize, **options)

    def getitem(self, obj: Any, argument: Any) -> Any:
        # An experiment's key is as in results.json, where True is a text. A name may be marked.
        is_result = type(obj) is dict and not self.scope.holds(obj)
        if is_result and self.budget.weigh(argument) < STEP**2 and isinstance(argument, Hashable):
            keys = argument, str(argument), named(str(argument))
            if stored := [key for key in keys if key in obj]:
                return self.found(obj, argument, obj[stored[0]])
        return super().getitem(obj, argument)

    def found(self, owner: Any, key: Any, value: Any) -> Any:
        self.scope.follow(owner, key, value)
        is_name = type(value) is str and value == named(spoken(value))
        return Name(spoken(value)) if is_name else value

    def _format(self, name: str, value: Any, *options: Any, **keywords: Any) -> Any:
        """A number in words, or each of a list's."""
        self.budget.spend(STEP)
        if isinstance(value, Number):
            value = untyped(value) if isinstance(value, int) else float(value)
            has_digits = options or keywords or name not in ("digits", "brief")
            if has_digits:
                text = FORMATS[name](value, *options, **keywords)
            elif self.scope.is_reading_a_script():
                text = cited(value) if name == "digits" else unpadded(cited(value, 4))
            else:
                text = number(value) if name == "digits" else brief(value, enough_digits(value, 4))
            self.budget.spend(len(text))
            return Formatted(text)
        if isinstance(value, Answer):
            return self._format(name, value(), *options, **keywords)
        if isinstance(value, str | dict):
            raise TypeError(f"Only a number can be formatted, not {value!r:.40}.")
        if value is None:
            return None
        return [self._format(name, item, *options, **keywords) for item in value]


@functools.lru_cache(512)
def compiled(text: str) -> tuple[CodeType, list[str]]:
    """The template's code and the names that it uses. It needs no results, so it can be early."""
    environment = ProseEnvironment()
    tree = environment.parse(STATEMENT_LINE.sub(r"\1\n\2", text))
    return environment.compile(tree), sorted({node.name for node in tree.find_all(nodes.Name)})


def substitute(prose: Prose, scope: Scope, language: Language, stash: Stash) -> str:
    """Markdown in which each cited value is a token of the stash."""

    class Unknown(StrictUndefined):
        @property
        def _undefined_message(self) -> str:
            return self._undefined_hint or _no_such(
                self._undefined_name, self._undefined_obj, scope
            )

    def kept(value: Any) -> str:
        environment.budget.spend(10 * (STEP + environment.budget.weigh(value)))
        text = _worded(value, environment, language)
        scope.end_tag()
        environment.budget.spend(_repeated(text, stash, times_free=0))
        return stash.hold(Value(text, str(typeset(text)))) if text else ""

    def spaced(space: re.Match[str]) -> str:
        left, right = space.string[space.start() - 1], space.string[space.end()]
        return space_between(stash.as_text(left), stash.as_text(right))

    environment = ProseEnvironment(kept, undefined=Unknown)
    environment.scope = scope
    try:
        code, names = compiled(prose.text)
        template = environment.template_class.from_code(environment, code, environment.globals)
        text = template.render({name: scope[name] for name in names if name in scope})
    except ColumnSlice as error:
        raise ReportError(str(error.message), prose.file, error.lineno) from error
    except TemplateSyntaxError as error:
        raise ReportError(f"Bad template tag: {error.message}", prose.file, error.lineno) from error
    except (RecursionError, SyntaxError) as error:
        raise ReportError("A template tag is nested too deeply.", prose.file) from error
    except Exception as error:
        if getattr(error, "file", None) or not (place := last_place(error, "<template>".__eq__)):
            raise  # such as the failure of another chapter, whose results this one waited for
        raise ReportError(str(error), prose.file, place[1]) from error
    if len(text) + _repeated(text, stash, times_free=1) > len(prose.text) + MAX_GROWTH:
        problem = f"Template tags add over {MAX_GROWTH:,} characters to this page."
        raise ReportError(f"{problem} Make their loops shorter.", prose.file)
    return BESIDE_A_VALUE.sub(spaced, text)


def _repeated(text: str, stash: Stash, times_free: int) -> int:
    """How many characters its tokens stand for. A loop can repeat one that stands for many."""
    counts = Counter(TOKEN.findall(text))
    return sum(
        len(stash.as_text(t)) * (n - times_free) for t, n in counts.items() if n > times_free
    )


def _worded(value: Any, environment: ProseEnvironment, language: Language) -> str:
    scope = environment.scope
    scope.show(value)
    match untyped(value):
        case Answer():
            return _worded(value(), environment, language)
        case Name():
            return language.rename(value)
        case bool() | Seed() | Undefined():
            return str(value)
        case str():
            return language.speak(str.__str__(value))
        case None:
            return "—"
        case Mapping():
            raise ValueError(f"This is a group of values. {suggest('', map(str, value.keys()))}")
        case Iterable():
            return language.listed([_worded(item, environment, language) for item in value])
    if not isinstance(value, Number):
        raise ValueError(f"This is not a value that prose can show. {ADVICE}")
    plain = untyped(value) if isinstance(value, int) else float(value)
    if id(value) in environment.rounded and isinstance(plain, float):
        # A float32 has noise after the digits that `repr` gives.
        text = brief(float(repr(value)) if isinstance(value, float) else plain, 15)
        return with_separators(text) if scope.is_reading_a_script() else text
    return cited(plain) if scope.is_reading_a_script() else number(plain)


def _no_such(name: Any, owner: Any, scope: Scope) -> str:
    if isinstance(owner, Labelled) and isinstance(name, int):
        return f"No row has the label {name}. For the row at that place, write .iloc[{name}]."
    if isinstance(owner, list) and isinstance(name, int):
        return f"There is no item {name} in this list of {len(owner)}. Count from 0."
    if owner is scope.chapters:
        return f"report.toml lists no chapter '{name}'. {suggest('', owner)}"
    chapter = scope.own if owner is missing else owner
    if isinstance(chapter, Results) and chapter.is_saved():
        advice = (
            "With --saved, or run = false, the code does not run and leaves no variables. "
            "Run it, or write the number in the text."
        )
    elif isinstance(owner, Instance | Frame):
        known = owner.keys() if isinstance(owner, Frame) else owner.facts
        advice = f"{suggest(str(name), map(str, known))} {ADVICE}"
    elif isinstance(owner, dict) and scope.holds(owner) and not isinstance(name, str):
        return f"There is no key {name!r}. {suggest('', map(repr, owner))}"
    elif isinstance(owner, dict) and scope.holds(owner):
        advice = f"{suggest(name, (k if type(k) is str else f'[{k!r}]' for k in owner))} {ADVICE}"
    elif isinstance(owner, Mapping):
        advice = suggest(str(name), map(str, owner))
    elif isinstance(owner, Labelled) and name not in owner.taken:
        advice = suggest(str(name), map(str, owner.labels))
    elif owner is not missing:
        advice = ADVICE
    elif isinstance(params := scope["params"], dict) and name in params:
        advice = f"Did you mean 'params.{name}'?"
    elif scope.has_script:
        variables = [other for other in scope if other not in ("seed", "chapters", "params")]
        advice = f"{suggest(str(name), variables)} Prose can't cite a variable inside a function, "
        advice += "except as main.NAME for one in main()."
    elif scope.keys() == {"seed", "chapters", "params"}:
        advice = "This page has no results. Does its chapter.toml name any code?"
    else:
        advice = suggest(str(name), scope)
    return f"There is no value '{name}'. {advice}"
