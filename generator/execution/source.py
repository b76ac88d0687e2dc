"""What can be told from an author's code without running it."""

import ast
import functools
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from generator.outputs import Constant
from generator.project.notebook import Cell

MAGIC_LINE = re.compile(r"^([ \t]*)(?:[%!]\S.*|\w+ *= *[%!].*|\S+\?)$", re.MULTILINE)
SAVING_CALL = re.compile(r"^[\w.]*\b(save\w*|dump|to_\w+|write_\w+)\(|^open\(.*'w[bt]?'")
SHELL_WORDS = re.compile(r"^[ \t]*(?:\w+ *= *)?[%!](.*)", re.MULTILINE)


@functools.lru_cache(1024)
def parse(source: str) -> ast.Module:
    """Magics count as `pass`, and code that is not Python as empty: running it will tell."""
    for attempt in (source, MAGIC_LINE.sub(r"\1pass", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(attempt)
        except (SyntaxError, ValueError):
            continue
    return ast.Module([], [])


def imports(sources: Iterable[str]) -> list[str]:
    """The modules that the code imports anywhere, in order."""
    found = []
    for node in _nodes(sources):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return list(dict.fromkeys(found))


def packages(sources: Iterable[str]) -> set[str]:
    return {name.partition(".")[0] for name in imports(sources)}


def strings(sources: list[str]) -> set[str]:
    """The code's short strings, and the words of its commands: any might name a file."""
    texts = [n.value for n in _nodes(sources) if isinstance(n, ast.Constant)]
    texts += [_pattern(n) for n in _nodes(sources) if isinstance(n, ast.JoinedStr) and n.values]
    texts += [command for source in sources for command in SHELL_WORDS.findall(source)]
    short = [text for text in texts if isinstance(text, str) and len(text) < 260]
    return {*short, *(word.strip("\"'") for text in short for word in text.split())}


def saved_names(cells: tuple[Cell, ...]) -> set[str]:
    """The names of files that some line would write, as in `np.save(MODEL, w)`, run or not."""
    assigned, names = constants(cells), set[str]()
    for call in _nodes(cell.source for cell in cells):
        if isinstance(call, ast.Call) and SAVING_CALL.search(ast.unparse(call)):
            parts = list(ast.walk(call))
            values = (
                assigned[n.id][1] for n in parts if isinstance(n, ast.Name) and n.id in assigned
            )
            parts += [part for value in values for part in ast.walk(value)]
            texts = (part.value for part in parts if isinstance(part, ast.Constant))
            names |= {PurePath(text).name for text in texts if isinstance(text, str)}
    return names


def constants(cells: Iterable[Cell]) -> dict[str, tuple[Cell, ast.expr]]:
    """Each name that is assigned at the top level, with the cell and value of its first time."""
    found: dict[str, tuple[Cell, ast.expr]] = {}
    for cell in cells:
        for name, value in _assignments(parse(cell.source).body):
            found.setdefault(name, (cell, value))
    return found


def with_constants(cells: tuple[Cell, ...], values: dict[str, Constant]) -> tuple[Cell, ...]:
    """The cells with those first assignments edited, and every line keeping its number."""
    for name, value in values.items():
        cell, old = constants(cells)[name]
        lines = cell.source.encode().split(b"\n")  # columns count bytes
        first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
        new = f"({value!r}{chr(10) * (last - first)})".replace("(inf", "(1e999").encode()
        edit = lines[first][: old.col_offset] + new + lines[last][old.end_col_offset :]
        source = b"\n".join([*lines[:first], edit, *lines[last + 1 :]]).decode()
        cells = tuple(replace(each, source=source) if each is cell else each for each in cells)
    return cells


def _nodes(sources: Iterable[str]) -> Iterator[ast.AST]:
    return (node for source in sources for node in ast.walk(parse(source)))


def _pattern(text: ast.JoinedStr) -> str:
    """f"fold{n}.csv" as fold*.csv. One that starts with a gap could be any file, so it is none."""
    parts = [str(part.value) if isinstance(part, ast.Constant) else "*" for part in text.values]
    return "" if parts[0] == "*" else "".join(parts)


def _assignments(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.expr]]:
    for statement in statements:
        match statement:
            case ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                yield name, value
            case ast.Assign([ast.Name(name)], value):
                yield name, value
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)) if len(names) == len(values):
                pairs = zip(names, values, strict=True)
                yield from ((name.id, value) for name, value in pairs if isinstance(name, ast.Name))
            case ast.If(ast.Compare(ast.Name("__name__")), body):
                yield from _assignments(body)
