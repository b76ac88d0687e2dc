"""The author's own files that a page shows or links to."""

import base64
import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import quote, unquote, unquote_to_bytes

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.pages.article.photos import without_metadata
from generator.project.notebook import Cell, joined, read_all
from generator.project.report import Chapter

# A file's bytes, or None if there is none. The page is redone whenever the answer changes.
Reader = Callable[[Path], bytes | None]

PICTURE = re.compile(r"\.(a?png|jpe?g|jfif|gif|svg|webp|avif|bmp|ico)$", re.IGNORECASE)
PASTED = re.compile(r"(?s)data:image/([a-z]+)[^,]*?(;base64)?,(.*)")


class Attachments:
    def __init__(
        self,
        chapter: Chapter,
        read: Reader,
        files: dict[str, bytes],
        is_withheld: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        self.chapter, self.read, self._is_withheld = chapter, read, is_withheld
        self.files = files  # what the page adds to the site, by path

    def exists(self, name: str | Path) -> bool:
        return self.read(name if isinstance(name, Path) else self._file(name)) is not None

    def may_link(self, name: str) -> bool:
        """A link publishes a picture from anywhere, and any other file from the page's folder."""
        file, folder = self._file(name).resolve(), self.chapter.folder.resolve()
        is_allowed = file.is_relative_to(folder) or PICTURE.search(file.name)
        if not (is_allowed and self.exists(name)):
            return False
        return not (self._is_hidden(self._file(name)) or self._is_withheld(self._file(name)))

    def attach(self, name: str) -> str:
        """Publish a file of the author's, and give its address."""
        file, folder = self._file(name), self.chapter.folder
        is_hidden = self._is_hidden(file)
        # Typora and GitBook keep a text's pictures in folders such as .assets.
        if is_hidden and not all(map(_is_visible_picture, (file, file.resolve()))):
            advice = "Move it, or take the dot out of its name."
            raise ReportError(f"'{name}' is hidden, and is never published. {advice}")
        data = self.read(file)
        if data is None:
            raise ReportError(f"There is no file '{name}'. {self.advice(name)}")
        if file.is_relative_to(folder) and not is_hidden:
            return self._publish(file.relative_to(folder).as_posix(), data)
        return self._publish(f"{_fingerprint(data)}/{file.name}", data)

    def picture_address(self, target: str) -> str:
        if re.match(r"(?i)(https?:)?//", target):
            return f"https:{target}" if target.startswith("//") else target
        if pasted := PASTED.fullmatch(target):
            data = unquote_to_bytes(pasted[3])
            try:
                data = base64.b64decode(data + b"==") if pasted[2] else data
            except ValueError:
                raise ReportError("This pasted picture is cut short. Paste it again.") from None
            return quote(self._publish(f"{_fingerprint(data)}.{pasted[1]}", data))
        name = re.sub(r"^file://(/(?=\w:))?", "", target).replace("\\", "/")
        if not PICTURE.search(name) or re.search(r"\.\w+[?#]\w+[=-]", name):
            name = re.sub("[?#].*", "", name)  # GitHub's ?raw=true
        if not self.exists(name):
            name = unquote(name)
        if not PICTURE.search(name) or not PICTURE.search(self._file(name).resolve().name):
            advice = "Save it as PNG, JPEG or SVG, or link to it."
            raise ReportError(f"This is not a picture: '{name}'. {advice}")
        return quote(self.attach(name))

    def picture(self, target: str, alt: str) -> Markup:
        return Markup('<img src="{}" alt="{}">').format(self.picture_address(target), alt)

    def advice(self, name: str) -> str:
        """For a file that is missing."""
        if PureWindowsPath(name).anchor:
            return "Copy it into this page's folder, and write its name without the path."
        file = self._file(name)
        if not file.parent.is_dir():
            return f"There is no folder '{name.rpartition('/')[0]}'."
        folder = name.removesuffix(file.name)
        others = sorted(path.name for path in file.parent.glob("[!.]*") if path.is_file())
        meant = next((other for other in others if other.lower() == file.name.lower()), file.name)
        return suggest(folder + meant, (folder + other for other in others))

    def _file(self, name: str) -> Path:
        folder = self.chapter.folder
        # On GitHub, /a.png is in the repository's root.
        if name.startswith("/") and self.read(Path(name)) is None:
            for root in (folder, *folder.parents):
                if self.read(root / name[1:]) is not None:
                    return Path(os.path.normpath(root / name[1:]))
        return Path(os.path.normpath(folder / name))

    def _is_hidden(self, file: Path) -> bool:
        """Whether it, or what it is a symbolic link to, is a dot-file or in a dot-folder."""
        folder = self.chapter.folder
        return any(
            step.name.startswith(".") and not start.is_relative_to(step)
            for start, end in ((folder, file), (folder.resolve(), file.resolve()))
            for step in (end, *end.parents)
        )

    def _publish(self, name: str, data: bytes) -> str:
        path = f"files/{self.chapter.slug}/{name}"
        if path not in self.files:
            self.files[path] = without_metadata(data, name)
        return f"../{path}"


class Pasted:
    """The pictures in a notebook's Markdown cells. Each cell has its own, often all image.png."""

    def __init__(self, notebooks: Sequence[Path], read: Reader) -> None:
        self._notebooks, self._read = notebooks, read
        self._uses: Counter[str] = Counter()

    @cached_property
    def _cells(self) -> list[Cell]:
        return cells_of(self._notebooks, self._read)

    def address(self, name: str, place: int | None) -> str:
        """The picture as a data: address. `place` is its cell's, unless the text is a translation.

        A translation shows the same pictures in the same order, so there they are counted off.
        """
        name = unquote(name)  # editors encode the link, the key, both or neither
        cells = self._cells if place is None else [self._cells[place]]
        bundles = []  # one for each time that a picture of this name is shown
        for cell in cells:
            times = max(1, unquote(cell.source).count(f"attachment:{name}"))
            for key, bundle in cell.attachments.items():
                if unquote(key) == name and "remove-cell" not in cell.tags:
                    bundles += [bundle] * times
        bundle = bundles[self._uses[name] % len(bundles)] if bundles else {}
        for kind, data in bundle.items():
            if kind.startswith("image/"):
                self._uses[name] += 1
                if joined(data).lstrip().startswith("<"):  # SVG may be kept as it is
                    return f"data:{kind},{quote(joined(data))}"
                return f"data:{kind};base64,{''.join(joined(data).split())}"
        advice = "Paste the picture into the cell again, or show it from a file."
        raise ReportError(f"The notebook holds no picture '{name}' here. {advice}")


def cells_of(scripts: Sequence[Path], read: Reader) -> list[Cell]:
    """Going through `read` makes the page depend on the files."""
    return [cell for _, cell in read_all([script for script in scripts if read(script)])]


def _is_visible_picture(file: Path) -> bool:
    return bool(PICTURE.search(file.name)) and not file.name.startswith(".")


def _fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
