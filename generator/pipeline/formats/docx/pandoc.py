"""Running Pandoc, and the few nodes of its JSON tree that a document needs.

In that tree text is never markup, and Pandoc opens only the pictures that it names.
"""

import json
import re
import shutil
import subprocess
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from generator.errors import ReportError

Json = dict[str, Any]

OLDEST = (2, 17)
HOW_TO_GET = "Install it from https://pandoc.org, or fitbook again with its extra `word`."
NO_ATTRIBUTES: list[Any] = ["", [], []]


def node(kind: str, *fields: Any) -> Json:
    if not fields:
        return {"t": kind}
    return {"t": kind, "c": fields[0] if len(fields) == 1 else fields}


def text(words: str) -> Json:
    return node("Str", words)


def span(inlines: list[Json], style: str = "", bookmark: str = "") -> Json:
    return node("Span", [bookmark, [], [["custom-style", style]] if style else []], inlines)


def styled(style: str, blocks: list[Json]) -> Json:
    return node("Div", ["", [], [["custom-style", style]]], blocks)


def paragraph(style: str, inlines: list[Json]) -> Json:
    return styled(style, [node("Para", inlines)])


def raw_block(xml: str) -> Json:
    """Word's own XML, for what Pandoc's tree can't say. It must hold none of the author's text."""
    return node("RawBlock", "openxml", xml)


def raw_inline(xml: str) -> Json:
    return node("RawInline", "openxml", xml)


def field(instruction: str, shown: list[Json], is_bold: bool = False) -> list[Json]:
    """What Word works out again when the reader updates the document."""
    return [field_start(instruction, is_bold), *shown, FIELD_END]


def field_start(instruction: str, is_bold: bool = False) -> Json:
    run = "<w:r><w:rPr><w:b/></w:rPr>" if is_bold else "<w:r>"
    return raw_inline(
        f'{run}<w:fldChar w:fldCharType="begin"/></w:r>'
        f'{run}<w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
        f'{run}<w:fldChar w:fldCharType="separate"/></w:r>'
    )


FIELD_END = raw_inline('<w:r><w:fldChar w:fldCharType="end"/></w:r>')


class Pandoc:
    def __init__(self) -> None:
        self._program, self.version = _find()

    def tex_of(self, formulas: list[str]) -> list[str]:
        """The TeX of each piece of MathML, or "" if Pandoc can't read it."""
        if not formulas:
            return []
        page = "".join(f"<div><p>{mathml}</p></div>" for mathml in formulas)
        written, _ = self._run({"input": page.encode()}, "--from=html", "--to=json")
        found = []
        for division in json.loads(written)["blocks"]:
            match division["c"][1]:
                case [{"c": [{"t": "Math", "c": [_, tex]}]}]:
                    found.append(tex)
                case _:
                    found.append("")
        return found

    def docx(
        self, meta: Json, blocks: list[Json], files: Mapping[str, bytes]
    ) -> tuple[bytes, list[Json]]:
        """The document, and Pandoc's warnings. `files` are its pictures, and any reference.docx."""
        version = [1, 23] if self.version >= (3,) else [1, 22]
        tree = {"pandoc-api-version": version, "meta": meta, "blocks": blocks}
        source = json.dumps(tree, ensure_ascii=False).encode(errors="replace")
        return self._run({"input": source, **files}, "--from=json", "--to=docx")

    def _run(self, files: Mapping[str, bytes], *options: str) -> tuple[bytes, list[Json]]:
        """Give the output and the warnings. Pandoc sees only these files, and no settings."""
        with TemporaryDirectory("-fitbook", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            for file, data in files.items():
                (folder / file).write_bytes(data)
            command = [self._program, *options, "--data-dir=.", "--log=log", "-o", "output"]
            done = subprocess.run([*command, "input"], cwd=folder, capture_output=True)
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip()[-500:]
                raise ReportError(f"Pandoc failed. It said: {said}")
            log = json.loads((folder / "log").read_bytes())
            warnings = [entry for entry in log if entry["verbosity"] != "INFO"]
            return (folder / "output").read_bytes(), warnings


def _find() -> tuple[str, tuple[int, ...]]:
    """The first Pandoc that is new enough: the one on the path, or pypandoc-binary's."""
    programs = [shutil.which("pandoc")]
    if (package := find_spec("pypandoc")) and package.origin:
        programs.append(shutil.which("pandoc", path=Path(package.origin).with_name("files")))
    for program in (str(Path(each).absolute()) for each in programs if each):
        try:
            said = subprocess.run([program, "--version"], capture_output=True).stdout
        except OSError:  # it was made for another kind of computer
            continue
        version = tuple(map(int, re.findall(rb"\d+", said)[:2]))
        if version >= OLDEST:
            return program, version
    major, minor = OLDEST
    raise ReportError(f"A Word document needs Pandoc {major}.{minor} or later. {HOW_TO_GET}")
