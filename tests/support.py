"""Small reports for tests to edit and build."""

import atexit
import html
import json
import os
import re
import subprocess
import sys
import textwrap
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from generator.errors import ReportError
from generator.execution.session import Session
from generator.pipeline.build import Outcome, build
from generator.project.inputs import Inputs

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "generator"]

# The tests share their workers, as the builds of a preview do, so libraries are loaded once.
SESSION = Session()
atexit.register(SESSION.__exit__)

# It needs no scikit-learn, so a new process runs it quickly.
EXPERIMENT = """
from dataclasses import dataclass
from pathlib import Path

from generator.exhibits import Table
from generator.figures.style import FIT, canvas
from generator.params import Settings


class Params(Settings):
    file: Path
    scale: float = 1
    name: str = "values"


@dataclass(frozen=True)
class Result:
    name: str
    total: float
    datasets: dict


def run(params, seed):
    values = [params.scale * float(cell) for cell in params.file.read_text().split()]
    return Result(params.name, sum(values) + seed + 0, {"sample": {params.name: values}})


def figures(result):
    axes = canvas(y=result.name)
    axes.plot(result.datasets["sample"][result.name], label=result.name, **FIT)
    yield "line", axes


def tables(result):
    yield "sum", Table(["n", result.name], [[result.name, result.total]])
"""


def fitbook(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def require(*modules):
    """Skip the test unless the Python that runs authors' code has these."""
    packages = [module.partition(".")[0] for module in modules]
    finds = f"import importlib.util as u; exit(not all(map(u.find_spec, {packages})))"
    if subprocess.run([os.environ.get("FITBOOK_PYTHON", sys.executable), "-c", finds]).returncode:
        pytest.skip(f"this needs {' and '.join(modules)}")


def snapshot(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def notebook(*cells):
    """A text is a code cell, and a dict gives a cell's own fields."""
    whole = [
        {"cell_type": "code", "metadata": {}, "outputs": []}
        | ({"source": textwrap.dedent(cell).strip()} if isinstance(cell, str) else cell)
        for cell in cells
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": whole})


def markdown(source, **fields):
    return {"cell_type": "markdown", "source": source, **fields}


def words(markup):
    """What a reader sees of some HTML."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


class RunLog:
    """Counts runs, in a cache folder outside the report, as a library might keep its own notes."""

    def __init__(self, file):
        self.file = file.parent / ".cache" / file.name
        self.file.parent.mkdir(exist_ok=True)
        self.line = f"open(bytes({list(bytes(self.file))}), 'a').write('.')\n"

    def __len__(self):
        return len(self.file.read_text("utf-8")) if self.file.exists() else 0


def wait_until(condition, said=str):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, said()
        time.sleep(0.02)


class Served:
    """`fitbook serve` in a process of its own, and one of its pages."""

    def __init__(self, path, page):
        self.path, self.page, self.printed, self.process = path, page, "", None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.terminate()
            self.listener.join()
            self.process.__exit__(None, None, None)

    def start(self):
        def listen():
            for line in self.process.stdout:
                self.printed += line

        command = [*COMMAND, "serve", self.path, "--port", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        self.port = int(re.search(r"127.0.0.1:(\d+)", self.process.stdout.readline())[1])
        self.address = f"http://127.0.0.1:{self.port}{self.page}"
        self.listener = threading.Thread(target=listen)
        self.listener.start()
        return self

    def ask(self, path, method="GET", **headers):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode(errors="replace")

    def state(self):
        return json.loads(self.ask("/.fitbook-state")[1])

    def shows(self, text):
        self.until(lambda: text in words(self.ask(self.page)[1].partition("<main")[2]))
        self.until(lambda: "Built" in self.printed)

    def says(self, field, pattern):
        self.until(lambda: re.search(pattern, self.state()[field]))

    def until(self, condition):
        wait_until(condition, said=lambda: self.printed)


class Draft:
    def __init__(self, root):
        self.root, self.site = root, root / "site"

    def started(self):
        self.write("report.toml", 'title = "Test"\nlanguages = ["en"]\nchapters = ["one"]\n')
        self.write("en.md", "# Home\n\nWelcome.\n")
        self.write("one/en.md", "# One\n\nText.\n")
        return self

    def write(self, name, text):
        file = self.root / "content" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def edit(self, name, old, new):
        text = (self.root / "content" / name).read_text(encoding="utf-8")
        assert old in text
        return self.write(name, text.replace(old, new))

    def in_chinese_too(self, english="Text.", chinese="內文。"):
        self.edit("report.toml", '["en"]', '["en", "zh-Hant", "zh-Hans"]')
        self.write("zh-Hant.md", "# 首頁\n\n歡迎。\n")
        self.write("one/en.md", f"# One\n\n{english}\n")
        self.write("one/zh-Hant.md", f"# 第一\n\n{chinese}\n")
        return self

    def with_experiment(self, settings=""):
        self.write("one/experiment.py", EXPERIMENT)
        self.write("one/values.txt", "1 2 3")
        self.write(
            "one/chapter.toml", f'experiment = "experiment.py"\nfile = "values.txt"\n{settings}'
        )
        return self

    def with_script(self, code, settings="", slug="one"):
        self.write(f"{slug}/hw.py", textwrap.dedent(code).lstrip("\n"))
        self.write(f"{slug}/chapter.toml", f'script = "hw.py"\n{settings}')
        return self

    def with_notebook(self, *cells, settings=""):
        """The notebook is the chapter's only text."""
        self.write("one/hw.ipynb", notebook(*cells))
        self.write("one/chapter.toml", f'script = "hw.ipynb"\n{settings}')
        (self.root / "content/one/en.md").unlink(missing_ok=True)
        return self

    def results(self, slug="one"):
        self.build()
        return json.loads((self.site / "results.json").read_bytes())["chapters"][slug]

    def build(self, **options):
        """Whether there was any work to do."""
        return build(Inputs(self.root), **{"session": SESSION} | options)[0] is Outcome.BUILT

    def notices(self, **options):
        """What a build says in the terminal."""
        said = []
        SESSION.notice = said.append
        try:
            self.build(**options)
        finally:
            SESSION.notice = lambda text: None
        return [text for text in said if not text.startswith("Running the code with")]

    def read(self, name):
        return (self.root / "content" / name).read_text(encoding="utf-8")

    def text(self, language="en"):
        """The HTML of the chapter's own prose, after a build."""
        self.build()
        page = (self.site / language / "one.html").read_text(encoding="utf-8")
        return re.search(r'</h1>.*?</header>(.*?)<(div class="rerun|nav class="pager)', page, re.S)[
            1
        ].strip()

    def shows(self, markdown):
        self.write("one/en.md", f"# One\n\n{markdown}\n")
        return self.text()

    def error(self, markdown=None):
        """The message that stops the build, with its path from content/."""
        if markdown is not None:
            self.write("one/en.md", f"# One\n\n{markdown}\n")
        with pytest.raises(ReportError) as stopped:
            self.build()
        place, colon, problem = (
            str(stopped.value).removeprefix(f"{self.root}{os.sep}").partition(":")
        )
        return f"{place.replace(os.sep, '/')}{colon}{problem}".removeprefix("content/")
