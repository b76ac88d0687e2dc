"""Collecting the figures that plain pyplot code shows, saves or leaves open."""

from __future__ import annotations

import functools
import io
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, ref

from generator.outputs import Drawing, Figure
from generator.outputs.files import file_name
from generator.worker.interpreter import after_import, no_keyboard
from generator.worker.recorder import Recorder
from generator.worker.task import Task


@dataclass
class Taken:
    """A figure as it stood at one moment."""

    number: int
    contents: list[object] = field(default_factory=list)
    drawing: Drawing | None = None  # a variation draws only those that a page shows
    names: list[str] = field(default_factory=list)
    is_shown: bool = False  # in a cell's output
    was_only_saved: bool = False


class Plots:
    def __init__(self, recorder: Recorder, task: Task) -> None:
        self.pngs: dict[str, bytes] = {}
        self._recorder, self._task = recorder, task
        self._taken: list[Taken] = []
        self._by_file: dict[str, Taken] = {}  # by the path from the chapter's folder
        self._latest: WeakKeyDictionary[Any, Taken] = WeakKeyDictionary()
        self._changes: WeakKeyDictionary[Any, tuple[object, int]] = WeakKeyDictionary()  # and when
        after_import("matplotlib.figure", self._watch_figures)
        after_import("matplotlib.pyplot", self._watch_pyplot)

    def by_name(self) -> dict[str, Figure]:
        """Each figure under its number, and under its file's stem or its label."""
        drawn = [(taken, taken.drawing) for taken in self._taken if taken.drawing]
        figures: dict[str, Figure] = {str(taken.number): drawing for taken, drawing in drawn}
        return figures | {name: drawing for taken, drawing in drawn for name in taken.names}

    def by_file(self) -> dict[str, Drawing]:
        return {path: taken.drawing for path, taken in self._by_file.items() if taken.drawing}

    def show(self) -> None:
        """Take every open figure and close it, as a person would close its window."""
        for figure in _open_figures():
            self._take(figure)
            sys.modules["matplotlib.pyplot"].close(figure)

    def display(self, value: object) -> bool:
        """Take the value if it is a figure, and say whether it was."""
        figures = sys.modules.get("matplotlib.figure")
        if not (figures and isinstance(value, figures.Figure)):
            return False
        drawing = self._take(value)
        if drawing and not any(shown is drawing for shown in self._recorder.cells[-1]):
            self._recorder.add(drawing)  # an earlier cell showed it, and this one asks again
        return True

    def end_cell(self, closes_figures: bool) -> None:
        if closes_figures:
            self.show()
        for figure in _open_figures():
            contents = _contents(figure)
            if figure not in self._changes or self._changes[figure][0] != contents:
                self._changes[figure] = contents, len(self._recorder.cells) - 1

    def end_script(self) -> None:
        """A figure that is still open goes after the last cell that drew on it."""
        for figure in _open_figures():
            self._take(figure, cell=self._changes[figure][1] if figure in self._changes else -1)

    def _watch_figures(self, module: Any) -> None:
        from generator.worker.svg.fonts import accept_any_script

        accept_any_script()
        self._save = module.Figure.savefig

        @functools.wraps(self._save)
        def savefig(figure: Any, fname: Any, *args: Any, **options: Any) -> None:
            was_stale = figure.stale
            is_path = isinstance(fname, str | os.PathLike)
            if self._task.saves_figures or not is_path:
                self._save(figure, fname, *args, **options)
            figure.stale = was_stale
            if not isinstance(fname, io.BytesIO | io.StringIO):  # which the code has its use for
                self._take(figure, self._path(fname) if is_path else "")

        module.Figure.savefig = savefig
        module.Figure.show = lambda figure, *_, **__: self._take(figure)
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

    def _take(self, figure: Any, path: str | None = None, cell: int = -1) -> Drawing | None:
        """Add the figure as it now stands. `path` is where it is being saved, if it is."""
        if not (figure.axes or figure.texts or figure.images):
            return None
        taken = self._entry(figure, path)
        taken.names += [file_name(n) for n in (Path(path or "").stem, figure.get_label()) if n]
        task = self._task
        is_wanted = not task.is_variation or {str(taken.number), *taken.names} & {*task.figures}
        if is_wanted and ((figure.stale and path is not None) or not taken.drawing):
            old, taken.drawing = taken.drawing, self._draw(figure, taken)
            self._recorder.replace(old, taken.drawing)
        # A script has no other way to show a figure, but a notebook that only saves one means it.
        is_for_show = path is None or not self._task.is_notebook
        if taken.drawing and is_for_show and not taken.is_shown:
            taken.is_shown = True
            self._recorder.add(taken.drawing, cell=cell)
        figure.stale, taken.contents, taken.was_only_saved = (
            False,
            _contents(figure),
            path is not None,
        )
        return taken.drawing

    def _entry(self, figure: Any, path: str | None) -> Taken:
        """A new one, unless this is a file saved again, or a saved figure tidied and then shown."""
        taken = self._latest.get(figure)
        is_tidied = (
            taken and path is None and taken.was_only_saved and taken.contents == _contents(figure)
        )
        # Code that saves to one file and shows each time still has a figure for each.
        if path and path in self._by_file and figure.stale and self._by_file[path].was_only_saved:
            taken = self._by_file[path]
        elif not taken or (figure.stale and not is_tidied):
            self._taken.append(taken := Taken(len(self._taken) + 1))
        self._latest[figure] = taken
        if path:
            self._by_file[path] = taken
        return taken

    def _draw(self, figure: Any, taken: Taken) -> Drawing:
        from generator.worker.svg.drawing import to_drawing

        if self._task.wants_pngs:
            self._save(figure, picture := io.BytesIO(), format="png", dpi=180, bbox_inches="tight")
            self.pngs[taken.names[0] if taken.names else str(taken.number)] = picture.getvalue()
        return to_drawing(figure)


def _open_figures() -> list[Any]:
    """Without making each the current one, as `plt.figure(n)` would."""
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [manager.canvas.figure for manager in sorted(managers, key=lambda each: each.num)]


def _contents(figure: Any) -> list[object]:
    """What tidying its layout leaves alone. Weak references let a closed figure's memory go."""
    contents: list[object] = [ref(text) for text in figure.texts]
    for axes in figure.axes:
        contents += map(ref, axes.get_children())
        contents += axes.get_xscale(), axes.get_yscale(), axes.get_xlim(), axes.get_ylim()
        contents += axes.get_title(), axes.get_xlabel(), axes.get_ylabel()
    return contents
