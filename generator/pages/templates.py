"""The Jinja templates: the packaged ones, overridden file by file by the report's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.bccache import Bucket, BytecodeCache

from generator.errors import ReportError, last_place
from generator.pages.fragments import plain_text, prefixed, typeset, unlinked
from generator.project.cache import Cache
from generator.project.inputs import digest
from generator.project.program import program_digest
from generator.project.settings import read_text
from generator.project.workspace import user_cache
from generator.text import say


class CompiledTemplates(BytecodeCache):
    """In the user's own cache, so that a file's first build finds them compiled."""

    def __init__(self) -> None:
        self._cache = Cache(user_cache() / "templates")

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._cache.get(self._key(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._cache.write(self._key(bucket), bucket.bytecode_to_string())
        self._cache.prune()

    def _key(self, bucket: Bucket) -> str:
        return digest("template", program_digest(), bucket.key, bucket.checksum)


class Templates:
    def __init__(self, files: dict[str, Path], compiled: BytecodeCache | None = None) -> None:
        self.files = files
        self._environment = Environment(
            loader=FunctionLoader(self._source),
            bytecode_cache=compiled,
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,  # folding constants takes longer than it saves
        )
        self._environment.globals["say"] = say
        self._environment.filters |= {
            "typeset": typeset,
            "plain": plain_text,
            "unlinked": unlinked,
            "prefixed": prefixed,
        }

    def render(self, name: str, **values: Any) -> str:
        return self._environment.get_template(name).render(values)

    def load(self, names: Iterable[str]) -> None:
        for name in names:
            self._environment.get_template(name)

    def macros(self, name: str) -> Any:
        return self._environment.get_template(name).module

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a failure inside a template at that template's line."""
        try:
            yield
        except Exception as error:
            files = {str(file) for file in self.files.values()}
            place = last_place(error, files.__contains__)
            if not place or getattr(error, "file", None):
                raise
            problem = error.message if isinstance(error, TemplateSyntaxError) else error
            raise ReportError(
                f"This template failed: {problem}", Path(place[0]), place[1]
            ) from error

    def _source(self, name: str) -> tuple[str, str, None] | None:
        file = self.files.get(name)
        return (read_text(file), str(file), None) if file else None
