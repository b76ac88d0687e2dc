"""Filling results into prose, which is a Jinja template with delimiters that TeX never uses."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from types import CodeType
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, nodes, pass_context

from generator.errors import ReportError, last_place, suggest
from generator.outputs.numbers import untyped
from generator.outputs.variables import ADVICE, Answer
from generator.pages.article.sources import Prose
from generator.pages.fragments import typeset
from generator.pages.languages.language import Language
from generator.pages.markup.nodes import Value
from generator.pages.markup.stash import TOKEN, Stash
from generator.pages.values.advice import no_such_value
from generator.pages.values.limits import STEP
from generator.pages.values.sandbox import Formatted, Number, Sandbox
from generator.pages.values.scope import Scope, Seed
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
    unmarked,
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
MAX_KEY = 1600  # the size of the largest key that is also tried as a text
MAX_GROWTH = 1_000_000  # characters that tags may add to a page


class Name(str):
    """An author's word, such as a column's name. It is translated only when it is shown."""


class ProseEnvironment(Sandbox):
    """The sandbox, with the filters that format numbers. It tells the scope what it reads."""

    scope: Scope

    def __init__(self, show: Callable[[Any], str] = str, **options: Any) -> None:
        # Jinja calls `show` on a constant while compiling, unless it asks for the context.
        finalize = pass_context(lambda _, value: show(value))
        filters = {name: functools.partial(self._format, name) for name in FORMATS}
        super().__init__(filters, finalize=finalize, **options)

    def getitem(self, obj: Any, argument: Any) -> Any:
        # An experiment's keys are as in results.json: True is a text, and a name may be marked.
        is_result = type(obj) is dict and not self.scope.is_from_script(obj)
        if is_result and self.budget.weigh(argument) < MAX_KEY and isinstance(argument, Hashable):
            for key in (argument, str(argument), named(str(argument))):
                if key in obj:
                    return self.found(obj, argument, obj[key])
        return super().getitem(obj, argument)

    def found(self, owner: Any, key: Any, value: Any) -> Any:
        self.scope.note_part(owner, key, value)
        is_name = type(value) is str and value == named(unmarked(value))
        return Name(unmarked(value)) if is_name else value

    def _format(self, name: str, value: Any, *options: Any, **keywords: Any) -> Any:
        """A number in words, or each of a list's."""
        self.budget.spend(STEP)
        if isinstance(value, Number):
            if options or keywords or name not in ("digits", "brief"):
                text = FORMATS[name](_plain(value), *options, **keywords)
            else:
                text = self._with_default_digits(name, _plain(value))
            self.budget.spend(len(text))
            return Formatted(text)
        if isinstance(value, Answer):
            return self._format(name, value(), *options, **keywords)
        if isinstance(value, str | dict):
            raise TypeError(f"Only a number can be formatted, not {value!r:.40}.")
        if value is None:
            return None
        return [self._format(name, item, *options, **keywords) for item in value]

    def _with_default_digits(self, name: str, value: float) -> str:
        if self.scope.is_reading_a_script():
            return cited(value) if name == "digits" else unpadded(cited(value, 4))
        return number(value) if name == "digits" else brief(value, enough_digits(value, 4))


@functools.lru_cache(512)  # Simplified Chinese has the template of Traditional
def compiled(text: str) -> tuple[CodeType, list[str]]:
    """The template's code and the names that it uses."""
    environment = ProseEnvironment()
    tree = environment.parse(STATEMENT_LINE.sub(r"\1\n\2", text))
    return environment.compile(tree), sorted({node.name for node in tree.find_all(nodes.Name)})


def substitute(prose: Prose, scope: Scope, language: Language, stash: Stash) -> str:
    """Markdown in which each cited value is a token of the stash."""

    class Unknown(StrictUndefined):
        @property
        def _undefined_message(self) -> str:
            name, owner = self._undefined_name, self._undefined_obj
            return self._undefined_hint or no_such_value(name, owner, scope)

    def show(value: Any) -> str:
        environment.budget.spend(10 * (STEP + environment.budget.weigh(value)))
        text = _worded(value, environment, language)
        scope.end_tag()
        environment.budget.spend(_stashed_length(TOKEN.findall(text), stash))
        return stash.hold(Value(text, str(typeset(text)))) if text else ""

    def spaced(space: re.Match[str]) -> str:
        """Chinese sets no space between two of its characters."""
        left, right = space.string[space.start() - 1], space.string[space.end()]
        return space_between(stash.as_text(left), stash.as_text(right))

    environment = ProseEnvironment(show, undefined=Unknown)
    environment.scope = scope
    try:
        code, names = compiled(prose.text)
        template = environment.template_class.from_code(environment, code, environment.globals)
        text = template.render({name: scope[name] for name in names if name in scope})
    except ColumnSlice as error:
        raise ReportError(str(error.message), prose.file, error.lineno) from error
    except TemplateSyntaxError as error:
        advice = "To show <% as it is, put the text between <% raw %> and <% endraw %>."
        message = f"Bad template tag: {str(error.message).rstrip('.')}. {advice}"
        raise ReportError(message, prose.file, error.lineno) from error
    except (RecursionError, SyntaxError) as error:
        raise ReportError("A template tag is nested too deeply.", prose.file) from error
    except Exception as error:
        place = last_place(error, lambda file: file == "<template>")
        if getattr(error, "file", None) or not place:
            raise  # such as the failure of another chapter, whose results this one waited for
        raise ReportError(str(error), prose.file, place[1]) from error
    tokens = TOKEN.findall(text)  # a loop can repeat one that stands for many characters
    repeated = _stashed_length(tokens, stash) - _stashed_length(set(tokens), stash)
    if len(text) + repeated > len(prose.text) + MAX_GROWTH:
        problem = f"Template tags add over {MAX_GROWTH:,} characters to this page."
        raise ReportError(f"{problem} Make their loops shorter.", prose.file)
    return BESIDE_A_VALUE.sub(spaced, text)


def _stashed_length(tokens: Iterable[str], stash: Stash) -> int:
    return sum(len(stash.as_text(token)) * count for token, count in Counter(tokens).items())


def _plain(value: Number) -> Any:
    return untyped(value) if isinstance(value, int) else float(value)


def _worded(value: Any, environment: ProseEnvironment, language: Language) -> str:
    scope = environment.scope
    scope.note_shown(value)
    match untyped(value):
        case Answer():
            return _worded(value(), environment, language)
        case Name():
            return language.translate_name(value)
        case bool() | Seed() | Undefined():
            return str(value)
        case str():
            return language.translate(str.__str__(value))
        case None:
            return "—"
        case Mapping():
            raise ValueError(f"This is a group of values. {suggest('', map(str, value.keys()))}")
        case Iterable():
            return language.listed([_worded(item, environment, language) for item in value])
    if not isinstance(value, Number):
        raise ValueError(f"This is not a value that prose can show. {ADVICE}")
    plain = _plain(value)
    if id(value) in environment.rounded and isinstance(plain, float):
        # A float32 has noise after the digits that `repr` gives.
        text = brief(float(repr(value)) if isinstance(value, float) else plain, 15)
        return with_separators(text) if scope.is_reading_a_script() else text
    return cited(plain) if scope.is_reading_a_script() else number(plain)
