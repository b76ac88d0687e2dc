"""IPython's shell, for magics and `display`. It runs in this process, with no kernel."""

from __future__ import annotations

import ast
import re
import sys
from typing import Any

from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from traitlets.config import Config

from generator.outputs.bundles import from_bundle
from generator.worker.frames import is_frame, to_table
from generator.worker.plots import Plots
from generator.worker.recorder import Recorder

PLOTTING_MODULES = re.compile(r"matplotlib|mpl_toolkits|seaborn")


class Formatter(DisplayFormatter):
    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        """Figures and frames are shown our way, and leave IPython nothing to publish."""
        if is_frame(obj):
            SHELL.recorder.add(to_table(obj, SHELL.recorder.offers_whole_tables))
        elif not SHELL.plots.display(obj):
            return super().format(obj, include, exclude)  # type: ignore[no-untyped-call]
        return {}, {}


class Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        if output := from_bundle(data, metadata or {}):
            handle = (options.get("transient") or {}).get("display_id")
            SHELL.recorder.add(output, handle, is_update=options.get("update", False))

    def clear_output(self, wait: bool = False) -> None:
        SHELL.recorder.clear(wait)


class Shell(InteractiveShell):
    recorder: Recorder
    plots: Plots

    system = InteractiveShell.system_raw  # its output reaches the recorder like any other

    def show_last_value(self, value: Any) -> None:
        if not self.plots.display(value) and not _is_plotting_leftover(value):
            display(value)  # type: ignore[no-untyped-call]

    def init_display_formatter(self) -> None:
        self.display_formatter = Formatter(parent=self)

    def init_virtualenv(self) -> None:
        """The worker is in the right environment already."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There are no windows."""

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "inline"

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """A magic such as %run would print the failure and carry on."""
        raise (exc_tuple or sys.exc_info())[1]  # type: ignore[misc]


def _is_plotting_leftover(value: Any) -> bool:
    """Such as the list of lines from `plot`, or the counts and bars from `hist`."""
    if PLOTTING_MODULES.match(type(value).__module__):
        return True
    if getattr(value, "dtype", None) == "O" and hasattr(value, "flat"):
        value = list(value.flat[:1])
    if type(value) is dict:
        value = list(value.values())
    return type(value) in (list, tuple) and any(map(_is_plotting_leftover, value[:5]))


SHELL = Shell.instance(
    config=Config({"HistoryManager": {"enabled": False}}), display_pub_class=Publisher
)
SHELL.compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
SHELL.user_ns.update(exit=sys.exit, quit=sys.exit)
SHELL.user_ns_hidden.update(exit=sys.exit, quit=sys.exit)
