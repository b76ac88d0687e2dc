"""The values in a script that `--set`, sliders and redraws replace, by editing its source.

A parameter is a top-level constant (`K`), an entry of a top-level dict, class or call
(`config.lr`), or an argparse option (`lr`). An edit leaves every line with its number.
"""

import ast
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from generator.errors import ReportError, nearby, suggest
from generator.execution.job import Script
from generator.execution.source import nodes, parse
from generator.outputs import Constant
from generator.project.files import is_notebook
from generator.project.notebook import Cell

ARITHMETIC = ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop
WORDS = {"true": True, "false": False, "none": None, "inf": math.inf, "-inf": -math.inf}
FLAG_DEFAULTS = {"store_true": False, "store_false": True}

Position = tuple[int, int]  # a line from 1, and a column in bytes
Edit = tuple[Position, Position, str]


@dataclass(frozen=True)
class Place:
    """The expression that gives a parameter its value."""

    cell: int  # its index
    node: ast.expr

    @property
    def value(self) -> ast.expr:
        return self.node

    @property
    def is_literal(self) -> bool:
        """Whether it is worth offering. A value that is worked out can be replaced all the same."""
        is_worked_out = any(isinstance(node, ast.Name) for node in ast.walk(self.value))
        return not (is_worked_out or isinstance(self.value, ast.Dict))

    @property
    def is_text(self) -> bool:
        return isinstance(getattr(self.value, "value", None), str)

    def edits(self, value: object) -> list[Edit]:
        return [(*_span(self.node), ast.unparse(_literal(value)))]


@dataclass(frozen=True)
class Option(Place):
    """A call of `add_argument`, whose default is the value."""

    node: ast.Call

    @property
    def value(self) -> ast.expr:
        keywords = _keywords(self.node)
        action = getattr(keywords.get("action"), "value", "")
        return keywords.get("default", ast.Constant(FLAG_DEFAULTS.get(str(action))))

    @property
    def is_literal(self) -> bool:
        return True

    @property
    def is_text(self) -> bool:
        keywords = _keywords(self.node)
        if "type" in keywords:
            return ast.unparse(keywords["type"]).endswith(("str", "Path"))
        return super().is_text or not keywords.keys() & {"default", "action", "nargs"}

    def edits(self, value: object) -> list[Edit]:
        """The value becomes its default, and the command line need no longer give it."""
        keywords, flag = _keywords(self.node), self.node.args[0]
        wanted = {"default": ast.unparse(_literal(value))}
        if "required" in keywords:
            wanted["required"] = "False"
        if not str(getattr(flag, "value", "")).startswith("-") and "nargs" not in keywords:
            wanted["nargs"] = '"?"'
        end = _span(self.node.args[-1])[1]
        added = "".join(f", {name}={new}" for name, new in wanted.items() if name not in keywords)
        changed = [(*_span(keywords[n]), new) for n, new in wanted.items() if n in keywords]
        return [(end, end, added), *changed]


class Parameters(Mapping[str, Place]):
    """A script's parameters by name, each with the place where it first gets a value."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        self._places: dict[str, list[Place]] = defaultdict(list)
        self._in_blocks: dict[str, list[Place]] = defaultdict(list)  # as under an `if`
        self._flags: dict[str, list[str]] = defaultdict(list)  # of the options
        for index, cell in enumerate(cells):
            statements = tree.body if (tree := parse(cell.source)) else []
            for name, value in _assignments(statements):
                self._add(name, Place(index, value))
            for name, value in _assignments_in_blocks(statements):
                self._in_blocks[name].append(Place(index, value))
        self._add_options()

    def _add_options(self) -> None:
        constants = set(self._places)
        for index, call in self._calls("add_argument"):
            if (name := _option_name(call)) and (name not in constants or self._passes_on(name)):
                earlier = [each for each in self._places[name] if isinstance(each, Option)]
                self._places[name] = [*earlier, Option(index, call)]
                self._flags[name] += _texts(call.args)
        for index, call in self._calls("set_defaults"):
            for name in _keywords(call).keys() & self._flags.keys():
                self._places[name] = [Place(index, _keywords(call)[name])]

    def __getitem__(self, name: str) -> Place:
        if name not in self._places:
            raise KeyError(name)
        return self._places[name][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def own_value(self, name: str) -> Constant:
        """The value of `5` or `10**-3`. For anything else, such as `None`, its text will do."""
        expression = self[name].value
        text = ast.unparse(expression)
        if all(isinstance(node, ARITHMETIC) for node in ast.walk(expression)):
            with suppress(ArithmeticError, TypeError):
                if isinstance(value := eval(text), bool | int | float | str):
                    return value
        return text

    def parsed(self, name: str, written: object) -> object:
        """A value as someone typed it: a Python literal, except that text stays text."""
        if not isinstance(written, str):
            return written
        try:
            value = ast.literal_eval(written.strip())
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            value = WORDS.get(written.strip().lower(), written)
        if self[name].is_text:
            return value if isinstance(value, str) else written
        if value is written and not isinstance(own := self.own_value(name), str):
            advice = f"Give a number, or put a text in quotes: {name}=\"'{written}'\"."
            raise ReportError(
                f"'{name}' is {own!r} in the script, and can't be {written}. {advice}"
            )
        return value

    def other_assignments(self, name: str) -> list[tuple[Cell, int]]:
        """The cell and line of each later assignment that gives it another value."""
        places = [*self._places[name], *self._in_blocks[name]]
        others = [place for place in places if place not in self._assignments_to_edit(name)]
        return [(self._cells[place.cell], place.node.lineno) for place in others]

    def check_not_in_arguments(self, name: str, script: Script) -> None:
        """An option that is on the command line takes no notice of its default."""
        calls = [*self._calls("parse_args"), *self._calls("parse_known_args")]
        in_code = [
            word for _, call in calls for text in _texts(ast.walk(call)) for word in text.split()
        ]
        for words, place in (script.arguments, "args"), (in_code, "the call of parse_args"):
            if any(_gives(word, flag) for word in words for flag in self._flags.get(name, ())):
                problem = f"'{name}' is set or varied, and is in {place} too. Remove one."
                raise script.chapter.error(problem, "args")

    def edited(self, values: Mapping[str, object]) -> tuple[Cell, ...]:
        """The cells, with those of the values that are this script's."""
        edits: dict[int, list[Edit]] = defaultdict(list)
        for name in values.keys() & self.keys():
            if whole := next((other for other in values if name.startswith(f"{other}.")), None):
                raise ReportError(f"Both '{whole}' and its entry '{name}' are set. Choose one.")
            for place in self._assignments_to_edit(name):
                edits[place.cell] += place.edits(values[name])
        return tuple(
            replace(cell, source=_apply(cell.source, edits[index])) if index in edits else cell
            for index, cell in enumerate(self._cells)
        )

    def _assignments_to_edit(self, name: str) -> list[Place]:
        """Its first assignment, and the later ones of the same value."""
        first = ast.dump(self[name].value)
        return [place for place in self._places[name] if ast.dump(place.value) == first]

    def _passes_on(self, name: str) -> bool:
        """As `lr = args.lr` does, where the option is the thing to set."""
        place = self[name]
        return isinstance(place, Option) or getattr(place.node, "attr", None) == name

    def _calls(self, function: str) -> Iterator[tuple[int, ast.Call]]:
        """Each call of a function or method of this name, with the index of its cell."""
        for index, cell in enumerate(self._cells):
            for node in nodes([cell.source]) if function in cell.source else ():
                if isinstance(node, ast.Call) and _last_name(node.func) == function:
                    yield index, node

    def _add(self, name: str, place: Place) -> None:
        match place.node:
            case ast.Call(function, [ast.Constant(str()) as text], []) if _is_path(function):
                place = replace(place, node=text)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and isinstance(key.value, str):
                        self._add(f"{name}.{key.value}", replace(place, node=value))
            case ast.Call(function, arguments):
                for entry, value in _keywords(place.node).items():
                    self._add(f"{name}.{entry}", replace(place, node=value))
                if not arguments and isinstance(function, ast.Name):
                    self._inherit(name, function.id)
        self._places[name].append(place)

    def _inherit(self, name: str, kind: str) -> None:
        """In `cfg = Config()`, the class's defaults are its own, unless another shares them."""
        defaults = [other for other in self._places if other.startswith(f"{kind}.")]
        if defaults and len([*self._calls(kind)]) == 1:
            for other in defaults:
                self._places.setdefault(name + other.removeprefix(kind), [*self._places[other]])


def with_values(
    scripts: Sequence[Script], own: Mapping[str, object], given: Mapping[str, object]
) -> tuple[list[Script], list[str]]:
    """The scripts with the chapter's `own` values set, and any of those `given` to the command.

    Also the notices of the assignments that were left as they are.
    """
    by_script = {script: Parameters(script.cells) for script in scripts}
    for name in own:
        if not any(name in parameters for parameters in by_script.values()):
            raise scripts[0].chapter.error(unknown_parameter(name, by_script).message, "set", name)
    edited = []
    for script, parameters in by_script.items():
        written = {name: value for name, value in {**own, **given}.items() if name in parameters}
        for name in written:
            parameters.check_not_in_arguments(name, script)
        values = {name: parameters.parsed(name, value) for name, value in written.items()}
        edited.append(replace(script, cells=parameters.edited(values), set_values=values))
    return edited, [*overruling_notices(by_script, {**own, **given})]


def owner_of(name: str, by_script: Mapping[Script, Parameters]) -> Parameters:
    """The parameters of the first script that has this one."""
    for parameters in by_script.values():
        if name in parameters:
            return parameters
    raise unknown_parameter(name, by_script)


def unknown_parameter(name: str, by_script: Mapping[Script, Parameters]) -> ReportError:
    if not by_script:
        return ReportError(f"No script is run, so there is no '{name}' to set.")
    files = " or ".join(dict.fromkeys(script.name for script in by_script))
    literal = [n for each in by_script.values() for n in each if each[n].is_literal]
    problem = f"{files} never assigns '{name}' at its top level by itself, nor has such an option."
    return ReportError(f"{problem} {suggest(name, dict.fromkeys(literal))}")


def overruling_notices(
    by_script: Mapping[Script, Parameters], names: Collection[str]
) -> Iterator[str]:
    """A notice for each of the parameters that a script goes on to give another value."""
    for script, parameters in by_script.items():
        for name in names:
            if name in parameters and (later := parameters.other_assignments(name)):
                cell, line = later[0]
                in_cell = f" Code cell {cell.number}, line {line}"
                place = in_cell if is_notebook(script.file) else cell.line + line - 1
                problem = f"'{name}' gets another value here, which is left as it is."
                yield f"{nearby(script.file)}:{place}: {problem}"


def _assignments(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for statement in statements:
        match statement:
            case ast.AnnAssign(target, value=ast.expr() as value) | ast.Assign([target], value):
                yield from _bound(target, value)
            case ast.If(ast.Compare(ast.Name("__name__")), body):
                yield from _assignments(body)
            case ast.ClassDef(name, body=body):
                yield from ((f"{name}.{entry}", value) for entry, value in _assignments(body))


def _assignments_in_blocks(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for statement in statements:
        if isinstance(statement, ast.If | ast.For | ast.While | ast.With | ast.Try):
            inner = [*statement.body, *getattr(statement, "orelse", [])]
            yield from _assignments(inner)
            yield from _assignments_in_blocks(inner)


def _bound(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            for pair in zip(targets, values, strict=True):
                yield from _bound(*pair)
        case _ if name := _dotted(target):
            yield name, value


def _dotted(target: ast.expr) -> str | None:
    """`config["optim"].lr` is `config.optim.lr`."""
    match target:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, entry) | ast.Subscript(owner, ast.Constant(str(entry))):
            return (whole := _dotted(owner)) and f"{whole}.{entry}"
    return None


def _option_name(call: ast.Call) -> str:
    """The name that argparse gives the value of this `add_argument`."""
    flags = sorted(_texts(call.args), key=lambda flag: not flag.startswith("--"))
    name = getattr(_keywords(call).get("dest"), "value", flags[0]) if flags else ""
    return str(name).lstrip("-").replace("-", "_")


def _gives(word: str, flag: str) -> bool:
    """Whether the word of a command line is this flag, as `--lr=1` and `-e3` are."""
    is_short = len(flag) == 2 and flag[0] == "-"
    return word.startswith(flag) if is_short else word.partition("=")[0] == flag


def _texts(parts: Iterable[ast.AST]) -> list[str]:
    return [p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str)]


def _last_name(function: ast.expr) -> str:
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _keywords(call: ast.Call) -> dict[str, ast.expr]:
    return {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}


def _is_path(function: ast.expr) -> bool:
    return ast.unparse(function) in ("Path", "pathlib.Path")


def _literal(value: Any) -> ast.expr:
    """`repr` would not do, as `inf` is no literal."""
    if isinstance(value, dict):
        return ast.Dict([*map(_literal, value)], [*map(_literal, value.values())])
    if isinstance(value, set):
        return ast.Set([*map(_literal, sorted(value, key=repr))])
    if isinstance(value, list | tuple):
        return (ast.List if isinstance(value, list) else ast.Tuple)([*map(_literal, value)])
    return ast.Constant(value if isinstance(value, int | float | None) else str(value))


def _span(node: ast.expr) -> tuple[Position, Position]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def _apply(source: str, edits: list[Edit]) -> str:
    lines = source.encode().split(b"\n")
    for (first, start), (last, end), text in sorted(set(edits), reverse=True):
        breaks = "\n" * (last - first)  # so that every later line keeps its number
        new = f"({text}{breaks})" if breaks else text
        edited = lines[first - 1][:start] + new.encode() + lines[last - 1][end:]
        lines[first - 1 : last] = edited.split(b"\n")
    return b"\n".join(lines).decode()
