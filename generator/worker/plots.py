"""Collecting the figures that plain pyplot code shows, saves or leaves open."""

from __future__ import annotations

import functools
import io
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

from generator.outputs import Drawing, Figure
from generator.outputs.files import file_name
from generator.worker.interpreter import no_keyboard
from generator.worker.layouts import Layout, laid_out, layout_of
from generator.worker.recorder import READY, Recorder
from generator.worker.svg.drawing import to_drawing
from generator.worker.task import Task
from generator.worker.tracking.imports import after_import


@dataclass(frozen=True)
class Taken:
    """A figure as it stood at one moment."""

    number: int
    drawing: Drawing | None = None  # a variation draws only those that it needs
    layout: Layout = ()
    names: tuple[str, ...] = ()
    was_only_saved: bool = True


class Change(NamedTuple):
    """The last cell that worked on an open figure."""

    cell: int
    outline: list[object]  # as that cell left it


class Plots:
    def __init__(
        self, recorder: Recorder, task: Task, publish: Callable[[dict[str, Any]], None]
    ) -> None:
        self.pngs: dict[str, bytes] = {}
        self._recorder, self._task, self._publish = recorder, task, publish
        self._taken: dict[int, Taken] = {}  # by number
        self._latest: WeakKeyDictionary[Any, int] = WeakKeyDictionary()  # numbers, by figure
        self._files: dict[str, int] = {}  # numbers, by the path from the chapter's folder
        self._changes: WeakKeyDictionary[Any, Change] = WeakKeyDictionary()
        after_import("matplotlib.figure", self._watch_figures)
        after_import("matplotlib.pyplot", self._watch_pyplot)

    def by_name(self) -> dict[str, Figure]:
        """Each figure under its number, and under its file's stem or its label."""
        drawings = self._wanted_drawings()
        figures: dict[str, Figure] = {str(number): each for number, each in drawings.items()}
        for number, drawing in drawings.items():
            figures.update(dict.fromkeys(self._taken[number].names, drawing))
        return figures

    def by_file(self) -> dict[str, Drawing]:
        drawings = self._wanted_drawings()
        return {
            path: drawings[number] for path, number in self._files.items() if number in drawings
        }

    def checkpoint(self) -> Callable[[], None]:
        """A function that forgets the figures that were taken after now."""
        names = "pngs", "_taken", "_latest", "_files", "_changes"
        kept = {name: getattr(self, name).copy() for name in names}
        return lambda: vars(self).update({name: table.copy() for name, table in kept.items()})

    def show(self) -> None:
        """Show every open figure and close it, as a person would close its window."""
        for figure in _open_figures():
            try:
                self._show(self.take(figure))
            finally:
                sys.modules["matplotlib.pyplot"].close(figure)

    def end_cell(self, closes_figures: bool) -> None:
        if closes_figures:
            self.show()
        for figure in _open_figures():
            outline = _outline(figure)
            if figure not in self._changes or self._changes[figure].outline != outline:
                self._changes[figure] = Change(len(self._recorder.cells) - 1, outline)

    def end_script(self) -> None:
        """A figure that is still open goes after the last cell that drew on it."""
        for figure in _open_figures():
            drawing = self.take(figure)
            if drawing and not self._recorder.shows(drawing):
                cell = self._changes[figure].cell if figure in self._changes else -1
                self._recorder.add(drawing, cell)

    def take(self, figure: Any, path: str | None = None) -> Drawing | None:
        """Note the figure as it now stands. `path` is where it is being saved, if it is."""
        if figure.get_children() == [figure.patch]:  # it is empty
            return None
        taken, drawing = self._entry(figure, path)
        names = [file_name(name) for name in (Path(path or "").stem, figure.get_label()) if name]
        taken = replace(
            taken,
            names=tuple(dict.fromkeys([*taken.names, *names])),
            was_only_saved=taken.was_only_saved and path is not None,
        )
        is_unchanged = drawing is not None and drawing is taken.drawing
        if not is_unchanged and self._must_draw(taken):
            drawing = drawing or to_drawing(figure)
            self._recorder.replace(taken.drawing, drawing)
            taken = replace(taken, drawing=drawing, layout=layout_of(figure))
            if self._task.wants_pngs:
                self._keep_png(figure, taken)
        self._taken[taken.number], self._latest[figure] = taken, taken.number
        if path:
            self._files[path] = taken.number
        return taken.drawing

    def _entry(self, figure: Any, path: str | None) -> tuple[Taken, Drawing | None]:
        """The entry that the figure belongs in, and its drawing if that is known by now.

        It keeps its last entry if it draws as it did then, and otherwise gets a new one.
        """
        if path and self._is_saved_again(path):
            return self._taken[self._files[path]], None
        new, last = Taken(len(self._taken) + 1), self._taken.get(self._latest.get(figure, 0))
        if not (last and last.drawing):
            return new, None
        # A layout engine moves things a little at every drawing, so compare in the old layout.
        is_automatic = figure.get_constrained_layout() or figure.get_tight_layout()
        has_moved = layout_of(figure) != last.layout
        with laid_out(figure, last.layout):
            drawing = to_drawing(figure)
        if drawing != last.drawing:
            return new, None if is_automatic or has_moved else drawing
        if is_automatic or not has_moved:
            return last, last.drawing
        is_tidied = last.was_only_saved and path is None  # saved, laid out afresh, and then shown
        return last if is_tidied else new, None

    def _is_saved_again(self, path: str) -> bool:
        """Whether the file is overwritten unseen, as with a curve that is saved at every epoch."""
        number = self._files.get(path)
        stems = {Path(other).with_suffix("") for other, n in self._files.items() if n == number}
        return number is not None and self._taken[number].was_only_saved and len(stems) == 1

    def _wanted_drawings(self) -> dict[int, Drawing]:
        wanted = filter(self._is_wanted, self._taken.values())
        return {taken.number: taken.drawing for taken in wanted if taken.drawing}

    def _is_wanted(self, taken: Taken) -> bool:
        """A variation keeps only the figures that its task names."""
        names = {"*", str(taken.number), *taken.names}
        return not self._task.is_variation or not names.isdisjoint(self._task.figures)

    def _must_draw(self, taken: Taken) -> bool:
        """Also if a later figure is wanted by its number, which depends on this one's changes."""
        numbers = (int(name) for name in self._task.figures if name.isdecimal())
        return self._is_wanted(taken) or taken.number < max(numbers, default=0)

    def _show(self, drawing: Drawing | None) -> None:
        if drawing and not self._recorder.shows(drawing):
            self._publish({READY: drawing})

    def _keep_png(self, figure: Any, taken: Taken) -> None:
        self._save(figure, picture := io.BytesIO(), format="png", dpi=180, bbox_inches="tight")
        self.pngs[taken.names[0] if taken.names else str(taken.number)] = picture.getvalue()

    def _watch_figures(self, module: Any) -> None:
        from generator.worker.svg.fonts import accept_any_script

        accept_any_script()
        self._save = module.Figure.savefig

        @functools.wraps(self._save)
        def savefig(figure: Any, fname: Any, *args: Any, **options: Any) -> None:
            is_path = isinstance(fname, (str, os.PathLike))
            is_movie_frame = figure.canvas.is_saving() or options.get("format") in ("raw", "rgba")
            if self._task.saves_figures or is_movie_frame or not is_path:
                self._save(figure, fname, *args, **options)
            if is_movie_frame or isinstance(fname, (io.BytesIO, io.StringIO)):
                return  # the code has its own use for it
            drawing = self.take(figure, self._path(fname) if is_path else "")
            # A script has no other way to show a figure. A notebook that only saves one means it.
            if not self._task.is_notebook:
                self._show(drawing)

        module.Figure.savefig = savefig
        module.Figure.show = lambda figure, *_, **__: self._show(self.take(figure))
        module.Figure.ginput = no_keyboard
        module.Figure.waitforbuttonpress = lambda *_, **__: None

    def _watch_pyplot(self, pyplot: Any) -> None:
        @functools.wraps(pyplot.show)
        def show(*_: object, block: bool | None = None, **__: object) -> None:
            stays_open = pyplot.isinteractive() if block is None else not block
            if not stays_open or self._task.is_notebook:
                self.show()

        @functools.wraps(pyplot.savefig)
        def savefig(*args: Any, **options: Any) -> None:
            pyplot.gcf().savefig(*args, **options)  # pyplot's own draws once more, for the window

        switch_backend = pyplot.switch_backend
        pyplot.switch_backend = lambda _: switch_backend("agg")  # there are no windows
        pyplot.pause = functools.wraps(pyplot.pause)(lambda interval: None)
        pyplot.show, pyplot.savefig = show, savefig

    def _path(self, name: Any) -> str:
        file = Path.cwd() / name
        file = file if file.suffix else file.with_name(f"{file.name}.png")
        is_near = file.anchor == Path(self._task.file).anchor
        return os.path.relpath(file, self._task.folder) if is_near else str(file)


def _open_figures() -> list[Any]:
    """Without making each the current one, as `plt.figure(n)` would."""
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [manager.canvas.figure for manager in sorted(managers, key=lambda each: each.num)]


def _outline(figure: Any) -> list[object]:
    """Enough to tell which cell worked on a figure. Weak references let its memory go."""
    outline: list[object] = [ref(text) for text in figure.texts]
    for axes in figure.axes:
        outline += map(ref, axes.get_children())
        outline += axes.get_xscale(), axes.get_yscale(), axes.get_xlim(), axes.get_ylim()
        outline += axes.get_title(), axes.get_xlabel(), axes.get_ylabel()
    return outline
