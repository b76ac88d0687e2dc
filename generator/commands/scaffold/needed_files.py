"""The files that a script needs, so that a copy of it can stand alone."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from generator.errors import few, nearby
from generator.execution import source
from generator.execution.dependencies.ledger import Ledger
from generator.execution.job import Script
from generator.pages.article.scanning import linked_files
from generator.pages.article.sources import Prose
from generator.project.inputs import is_hidden
from generator.project.report import WORDING_FILES, Chapter
from generator.worker.tracking.paths import is_machines_own

CREDENTIAL = re.compile(
    r"kaggle\.json|credential|secrets?(?![a-z])|passw(or)?d|api[-_]?key|service[-_]?account|^id_[rde]"
    r"|(^|[-_.])(token|auth|keys?)\.\w+$|^(token|keys)$|netrc|\.(env|pem|key|p12|pfx)$",
    re.IGNORECASE,
)
CHAPTERS_OWN = {name.casefold() for name in ["chapter.toml", *WORDING_FILES]}
GITHUB_MAX_BYTES = 100 * 2**20


class NeededFiles:
    def __init__(
        self,
        original: Chapter,
        runs: Mapping[Script, Ledger],
        prose: Prose,
        chapter: Path,
        root: Path,
    ) -> None:
        scripts = original.scripts
        self._folder, self._chapter, self._root = original.folder, chapter, root
        self.to_copy: list[str] = []  # from the script's folder
        self.left: list[str] = []  # each with the reason, and the fix
        self.notes: list[str] = []

        bibliographies = (
            list(self._folder.glob("*.bib")) if re.search(r"@\w|\{cite", prose.text) else []
        )
        self.bibliography = bibliographies[0].name if len(bibliographies) == 1 else ""
        linked = [self._folder / name for name in sorted(linked_files(prose))]
        used = [file for script, ledger in runs.items() for file in _used(script, ledger)]
        files = [*scripts, *used, *linked, self._folder / self.bibliography]
        for file in dict.fromkeys(Path(os.path.normpath(file)) for file in files):
            if file.is_file() and (file in scripts or not self._is_the_reports(file)):
                self._copy_or_leave(file, is_script=file in scripts)

        # So that the chapter is as a build would leave it, with the folders that it writes into.
        paths = {Path(path) for ledger in runs.values() for path in ledger.written}
        written = [path for path in paths if self._folder in path.parents and path.is_file()]
        names = [file.relative_to(self._folder) for file in sorted(written)]
        self.outputs = [name.as_posix() for name in names if not _is_private(name)]
        if self.outputs:
            self.notes.append(f"Beside the original, the run wrote {', '.join(few(self.outputs))}.")

        if unheard := sorted({name for ledger in runs.values() for name in ledger.unheard}):
            problem = f"fitbook can't see the files that {' and '.join(unheard)} may read."
            self.notes.append(f"{problem} If the copy misses one, copy that in.")

    def _is_the_reports(self, file: Path) -> bool:
        """Code that walks the folder that the report is in comes upon the report's own files."""
        return any(file.is_relative_to(self._root / name) for name in ("site", "vendor"))

    def _copy_or_leave(self, file: Path, is_script: bool) -> None:
        if not file.is_relative_to(self._folder):
            if not is_machines_own(str(file), str(self._folder)):
                advice = self._advice(file)
                self.left.append(f"{nearby(file)}, which is outside its folder. {advice}")
            return
        name = file.relative_to(self._folder)
        if _is_private(name) and not is_script:
            fix = "If it holds no secret, copy it in. Otherwise read an environment variable."
            self.left.append(f"{name.as_posix()}, which may be private. {fix}")
        elif name.as_posix().casefold() in CHAPTERS_OWN:
            self.left.append(
                f"{name}, as a chapter has a file of that name. Rename it, and copy it."
            )
        else:
            self.to_copy.append(name.as_posix())
            if file.stat().st_size > GITHUB_MAX_BYTES:
                self.notes.append(f"GitHub takes no file over 100 MB, such as {name.as_posix()}.")

    def _advice(self, file: Path) -> str:
        """A relative path keeps working if the file is put at the same place from the chapter."""
        change = f"it into {nearby(self._chapter)} and change the path in the code."
        if file.anchor == self._folder.anchor:
            place = Path(os.path.normpath(self._chapter / os.path.relpath(file, self._folder)))
            if place.is_relative_to(self._root):
                return f"Copy it to {nearby(place)}, or {change}"
        return f"Copy {change}"


def _is_private(name: Path) -> bool:
    return any(is_hidden(part) or CREDENTIAL.search(part) for part in name.parts)


def _used(script: Script, ledger: Ledger) -> Iterator[Path]:
    """What the run read, looked for or listed. If some reads were unheard, what it names too."""
    folder = script.chapter.folder
    heard = {read: found for read, found in ledger.reads.items() if read.path not in ledger.assumed}
    listed = {read.path for read in heard if read.how == "names" and ".*/" not in read.but}
    opened = [Path(read.path) for read, found in heard.items() if read.how == "bytes" and found]
    suffixes_read = {file.suffix for file in opened if str(file.parent) in listed} - {".py"}
    yield from opened

    for read, found in heard.items():
        if folder not in (path := Path(read.path)).parents:
            continue
        if read.path in listed and isinstance(found, frozenset):
            files = [path / name for name in sorted(found)]
            if suffixes_read:
                yield from (file for file in files if file.suffix in suffixes_read)
            elif str(folder) not in listed:  # a folder that it names is data, unlike one it walks
                yield from files
        elif str(path.parent) not in listed:  # asking about each file of a listing is not using it
            yield path
    patterns = {text.strip("./") for text in source.strings(script.sources)}
    for read in (read for read in ledger.reads if ledger.unheard and read.path in ledger.assumed):
        if read.how == "bytes":
            yield Path(read.path)
        elif read.how == "stamp" and folder in (path := Path(read.path)).parents:
            folders = {parent.as_posix() for parent in path.relative_to(folder).parents[:-1]}
            if patterns & folders:
                yield path
