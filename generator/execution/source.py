"""What an author's code says for certain, without being run."""

import ast
import functools
import re
import warnings
from collections.abc import Iterable, Iterator

MAGIC_LINE = re.compile(r"^([ \t]*)([%!]\S.*|\w+ *= *[%!].*|\S+\?)$", re.MULTILINE)
LEADING_COMMENTS = re.compile(r"\A(\s*#.*\n)*\s*")
SILENCED = re.compile(r";\s*(#.*\s*)*\Z")  # a last semicolon hides a cell's value


@functools.lru_cache(1024)
def parse(source: str) -> ast.Module | None:
    """A magic becomes a string on its line. None means that only running it will tell."""
    for attempt in (source, MAGIC_LINE.sub(lambda line: line[1] + repr(line[2]), source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(attempt)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def has_magics(source: str) -> bool:
    return "get_ipython" in source or MAGIC_LINE.search(source) is not None


def meaning(source: str) -> str:
    """The same for two cells that differ only in comments and spacing. Empty if it has no code."""
    code = LEADING_COMMENTS.sub("", source)
    tree = None if code.startswith("%%") else parse(source)  # a cell magic takes any text
    if tree is None:
        return code
    try:
        dump = "".join(map(ast.dump, tree.body))
    except RecursionError:
        return code
    return f"{dump};" if dump and SILENCED.search(source) else dump


def imports(sources: Iterable[str]) -> list[str]:
    """The modules that the code imports anywhere, in order."""
    found = []
    for node in nodes(sources):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return list(dict.fromkeys(found))


def packages(sources: Iterable[str]) -> set[str]:
    return {name.partition(".")[0] for name in imports(sources)}


def strings(sources: list[str]) -> set[str]:
    """The code's strings and the words in them, with * for the gaps in an f-string."""
    values = (node.value for node in nodes(sources) if isinstance(node, ast.Constant))
    texts = [value for value in values if isinstance(value, str)]
    texts += [_pattern(node) for node in nodes(sources) if isinstance(node, ast.JoinedStr)]
    texts += [source for source in sources if parse(source) is None]
    words = (word for text in texts for word in re.split(r"[\s\"'(),;=<>|!]+", text[:10_000]))
    return {text for text in (*texts, *words) if 0 < len(text) < 260 and "\0" not in text}


def nodes(sources: Iterable[str]) -> Iterator[ast.AST]:
    return (node for tree in filter(None, map(parse, sources)) for node in ast.walk(tree))


def _pattern(text: ast.JoinedStr) -> str:
    """f"fold{n}.csv" as fold*.csv. One that starts with a gap could be any file, so it is none."""
    parts = [str(part.value) if isinstance(part, ast.Constant) else "*" for part in text.values]
    return "" if parts[:1] == ["*"] else "".join(parts)
