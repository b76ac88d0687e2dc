"""Code for a page, cut from the real source."""

import ast
import functools
import textwrap
from pathlib import Path

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.pages.article.attachments import Reader
from generator.pages.exhibits.withheld import Withheld
from generator.project.program import PACKAGE
from generator.project.settings import read_text

Definition = ast.FunctionDef | ast.ClassDef
_parse = functools.lru_cache(32)(ast.parse)  # each language lists the same code


def listing(target: str, folder: Path, read: Reader, withheld: Withheld) -> tuple[str, str]:
    """The file's name and the code of `module:name`, or of a whole `module`."""
    module, _, name = target.partition(":")
    is_ours = module.startswith(f"{PACKAGE.name}.")
    base = PACKAGE.parent if is_ours else folder
    path = "/".join(filter(None, module.replace("/", ".").split(".")))
    names = f"{path}.py", f"{path}/__init__.py"
    files = [n for n in names if ((base / n).is_file() if is_ours else read(base / n) is not None)]
    if not files:
        raise ReportError(f"There is no module '{module}'. Write code:module:name.")
    code = read_text(base / files[0])
    lines = withheld.lines(base / files[0], code)[_definition(code, name) if name else slice(None)]
    return files[0], textwrap.dedent("\n".join(line for line in lines if line is not None))


def highlighted(code: str, language: str = "python") -> Markup:
    from generator.pages.markup import code as colours

    html = colours.highlighted(code.strip("\n"), language)
    return Markup(f'<div class="code scrolls"><pre>{html}</pre></div>\n')


def _definition(source: str, name: str) -> slice:
    """Its lines."""
    scope = _parse(source).body
    for part in name.split("."):
        definitions = {node.name: node for node in scope if isinstance(node, Definition)}
        if part not in definitions:
            raise ReportError(f"That module defines no '{part}'. {suggest(part, definitions)}")
        node = definitions[part]
        scope = node.body
    first = min(each.lineno for each in (node, *node.decorator_list))
    return slice(first - 1, node.end_lineno)
