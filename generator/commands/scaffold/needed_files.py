"""The files that a script needs, so that a copy of it can stand alone."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import unquote

from generator.errors import nearby
from generator.execution import source
from generator.execution.job import Job
from generator.execution.ledger import Ledger
from generator.pages.article.sources import Prose
from generator.project.inputs import is_hidden
from generator.project.report import WORDING_FILES

CREDENTIAL = re.compile(
    r"kaggle\.json|credential|secrets?(?![a-z])|passw(or)?d|api[-_]?key|service[-_]?account|^id_[rde]"
    r"|(^|[-_.])(token|auth|keys?)\.\w+$|^(token|keys)$|netrc|\.(env|pem|key|p12|pfx)$",
    re.IGNORECASE,
)
# Fonts, time zones and downloaded datasets, which any machine has or fetches.
MACHINES_OWN = re.compile(
    r"^/(etc|usr|var/db|System|Library)/|/(Windows|AppData|Caches|scikit_learn_data|seaborn-data)/"
    r"|/\.|\.(ttf|ttc|otf)$"
)
LINK = re.compile(
    r"""\]\(\s*(?:<([^>]+)>|([^)\s]+))|\bsrc\s*=\s*["']?([^"'>]+)|^\[.+\]: *(\S+)""", re.M
)
CHAPTERS_OWN = {name.casefold() for name in ["chapter.toml", *WORDING_FILES]}
GITHUB_MAX_BYTES = 100 * 2**20
MAX_LISTED = 40


def linked_files(markdown: str) -> set[str]:
    """Whatever the text shows or links to. Only some of it will be files."""
    targets = ("".join(groups) for groups in LINK.findall(markdown))
    return {os.path.normpath(unquote(target)) for target in targets if ":" not in target}


class Belongings:
    def __init__(self, job: Job, ledger: Ledger, prose: Prose, chapter: Path, root: Path) -> None:
        self._folder, self._chapter, self._root = job.file.parent, chapter, root
        self.to_copy: list[str] = []  # from the script's folder
        self.left: list[str] = []  # each with the reason, and the fix
        self.notes: list[str] = []

        bibliographies = list(self._folder.glob("*.bib")) if "[@" in prose.text else []
        self.bibliography = bibliographies[0].name if len(bibliographies) == 1 else ""
        linked = [self._folder / name for name in sorted(linked_files(prose.text))]
        files = [job.file, *_used(job, ledger), *linked, self._folder / self.bibliography]
        for file in dict.fromkeys(Path(os.path.normpath(file)) for file in files):
            if file.is_file() and (file == job.file or not self._is_the_reports(file)):
                self._sort(file, is_script=file == job.file)

        # So that the chapter is as a build would leave it, with the folders that it writes into.
        written = [Path(path) for path in ledger.written if self._folder in Path(path).parents]
        names = [file.relative_to(self._folder) for file in sorted(written)]
        self.outputs = [name.as_posix() for name in names if not _is_private(name)]
        if self.outputs:
            self.notes.append(f"Beside the original, the run wrote {', '.join(few(self.outputs))}.")

        self.is_complete = not (self.left or ledger.unseen)
        if ledger.unseen:
            self.notes.append(
                f"fitbook can't see the files that {' and '.join(ledger.unseen)} may read, so the "
                "next build runs the copy. If it misses a file, copy that in."
            )

    def _is_the_reports(self, file: Path) -> bool:
        """Code that walks the folder that the report is in comes upon the report's own files."""
        return any(file.is_relative_to(self._root / name) for name in ("site", "vendor"))

    def _sort(self, file: Path, is_script: bool) -> None:
        if not file.is_relative_to(self._folder):
            if not MACHINES_OWN.search(file.as_posix()):
                self.left.append(f"{nearby(file)}, which is outside its folder. {self._fix(file)}")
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

    def _fix(self, file: Path) -> str:
        """A relative path keeps working if the file is put at the same place from the chapter."""
        change = f"it into {nearby(self._chapter)} and change the path in the code."
        if file.anchor == self._folder.anchor:
            place = Path(os.path.normpath(self._chapter / os.path.relpath(file, self._folder)))
            if place.is_relative_to(self._root):
                return f"Copy it to {nearby(place)}, or {change}"
        return f"Copy {change}"


def few(names: list[str]) -> list[str]:
    return names[:MAX_LISTED] + [f"and {len(names) - MAX_LISTED:,} more"] * (
        len(names) > MAX_LISTED
    )


def _is_private(name: Path) -> bool:
    return any(is_hidden(part) or CREDENTIAL.search(part) for part in name.parts)


def _used(job: Job, ledger: Ledger) -> Iterator[Path]:
    """What the run read, looked for or listed. If some reads were unseen, what it names too."""
    folder = job.file.parent
    patterns = {text.strip("./") for text in source.strings([cell.source for cell in job.cells])}
    listed = {read.path for read in ledger.reads if read.how == "names"}
    opened = (
        Path(read.path) for read in ledger.reads.keys() - ledger.assumed if read.how == "bytes"
    )
    kinds = {file.suffix for file in opened if str(file.parent) in listed} - {".py"}

    def is_like_those_read(path: str) -> bool:
        """If none was read, a folder that the code names is data, but one that it walks is not."""
        return Path(path).suffix in kinds if kinds else str(folder) not in listed

    for read, found in ledger.reads.items():
        file, is_seen = Path(read.path), read not in ledger.assumed
        if found is None or not (is_seen or ledger.unseen):
            continue
        if read.how == "bytes":
            yield file
        elif read.how == "exists" and folder in file.parents:
            # Asking about each file of a listing is not using it.
            if str(file.parent) not in listed:
                yield file
        elif read.how == "names" and folder in file.parents:
            yield from (Path(entry) for entry in sorted(found) if is_like_those_read(entry))
        elif read.how == "stamp" and folder in file.parents:
            name = file.relative_to(folder)
            is_in_named_folder = patterns & {parent.as_posix() for parent in name.parents[:-1]}
            if is_in_named_folder or any(
                fnmatch(name.as_posix(), p) for p in patterns if "*" in p and "." in p
            ):
                yield file
