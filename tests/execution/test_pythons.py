"""The code runs in its author's Python, which needs nothing of fitbook's."""

import json
import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import RunLog, notebook, words

from generator.execution.pythons import find_python
from generator.project.inputs import Inputs

NAMES = ["option", "setting", "kernel", "active", "conda", "project/.venv", "base"]


@pytest.fixture(autouse=True)
def no_setting(monkeypatch):
    monkeypatch.delenv("FITBOOK_PYTHON", raising=False)


def environment(folder):
    """One with no library at all, and its Python."""
    venv.create(folder, symlinks=os.name != "nt")
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@pytest.mark.parametrize("first", range(len(NAMES) + 1))
def test_the_first_python_in_the_order_is_taken(tmp_path, monkeypatch, first):
    pythons = {name: environment(tmp_path / name) for name in NAMES[first:]}
    (file := tmp_path / "project/week3/hw.ipynb").parent.mkdir(parents=True)
    (tmp_path / "project/.git").mkdir()
    file.write_text(json.dumps({"metadata": {"kernelspec": {"name": "course"}}}))
    (spec := tmp_path / "jupyter/kernels/course/kernel.json").parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": [str(pythons.get("kernel", tmp_path / "gone/python"))]}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    variables = {"base": "CONDA_PREFIX", "conda": "CONDA_PREFIX", "active": "VIRTUAL_ENV"}
    for name, variable in (variables | {"setting": "FITBOOK_PYTHON"}).items():
        if name in pythons:
            monkeypatch.setenv(variable, str(tmp_path / name))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "course" if "conda" in pythons else "base")

    found = find_python(file, pythons.get("option") and str(pythons["option"]), Inputs(file))
    assert found.executable == str(next(iter(pythons.values()), sys.executable))


def test_a_tool_prefers_the_python_on_the_path(tmp_path, monkeypatch):
    python = environment(tmp_path / "system")
    monkeypatch.setattr("generator.execution.pythons.TOOL_RECEIPTS", ["."])
    monkeypatch.setenv("PATH", str(python.parent))
    assert Path(find_python(tmp_path / "hw.py", None, Inputs(tmp_path)).executable) == python


def test_a_bare_python_runs_a_script_and_its_redraws_and_is_named(draft):
    environment(draft.root / ".venv")
    code = """
        import importlib.util, sys
        SEED = 0
        where, x = sys.prefix[-5:], SEED % 7
        borrowed = [*filter(importlib.util.find_spec, ["numpy", "msgspec", "IPython"])]
        rows = [{"n": len(borrowed)}]
    """
    draft.with_script(code, '[redraws]\ncount = 3\nvary = "SEED"')
    shown = draft.shows("<%= where %> <%= redraws.x.max < 7 %>\n\n![](table:rows)")
    assert words(shown).startswith(".venv True n 0")


def test_a_missing_library_is_an_error_with_a_command_for_that_python(draft, tmp_path):
    python, log = environment(draft.root / ".venv"), RunLog(tmp_path / ".runs")
    error = draft.with_script(f"{log.line}import numpy").error()
    assert f"uv pip install --python {shlex.quote(str(python))} numpy" in error.replace('"', "'")
    assert "--python" in error.splitlines()[-1]
    assert " ipython" in draft.with_notebook("1").error()


def test_the_python_and_its_libraries_are_in_the_key(draft, tmp_path):
    python, log = environment(tmp_path / "course"), RunLog(tmp_path / ".runs")
    draft.with_script(log.line).build()
    for _ in range(2):
        draft.build(python=str(python))
    assert len(log) == 2
    ask = [python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
    Path(subprocess.check_output(ask, text=True).strip(), "new-1.0.dist-info").mkdir()
    draft.build(python=str(python))
    assert len(log) == 3


def test_a_named_python_that_does_not_start_is_refused(draft, monkeypatch):
    monkeypatch.setenv("FITBOOK_PYTHON", "no-such-python")
    assert "'no-such-python', which does not start" in draft.with_script("x = 1").error()
    draft.with_notebook(json.loads(notebook("1"))["cells"][0], settings="run = false").build()


@pytest.mark.skipif(os.name == "nt", reason="it takes a symlink")
def test_an_environment_behind_a_link_is_not_taken_for_the_authors_files(draft, tmp_path):
    environment(real := tmp_path / "real")
    (tmp_path / "link").symlink_to(real)
    library = next(real.glob("lib/*/site-packages")) / "library.py"
    library.write_text("")
    log = RunLog(tmp_path / ".runs")
    draft.with_script(f"{log.line}import library, os\nos.stat(os.path.realpath(library.__file__))")
    draft.write("one/en.md", "# One")
    for _ in range(2):
        draft.build(python=str(tmp_path / "link"))
        os.utime(library)
    assert len(log) == 1


def test_the_environment_beside_a_markdown_file_runs_its_script_in_a_subfolder(tmp_path):
    python = environment(tmp_path / ".venv")
    found = find_python(tmp_path / "src/train.py", None, Inputs(tmp_path / "hw.md"))
    assert found.executable == str(python)
