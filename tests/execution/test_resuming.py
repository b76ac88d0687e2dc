"""Under `serve`, an edit runs on from its own cell, and shows what a whole run would."""

import random
import re
import shutil
import threading
import time

import pytest
from support import SESSION, RunLog, notebook, require, snapshot, words

from generator.errors import ReportError
from generator.execution import kernels
from generator.execution.session import Outdated, Session
from generator.pipeline.build import build
from generator.project.inputs import Inputs
from generator.project.workspace import file_workspace


class Preview:
    """One notebook under `serve`, without the server. Every cell counts as slow."""

    def __init__(self, folder, session):
        self.file, self.session, self.said, self.drafts = folder / "hw.ipynb", session, [], []
        self.log = RunLog(folder.parent / ".runs")
        session.notice, session.show = self._hear, self._show

    def write(self, cells):
        is_notebook = self.file.suffix == ".ipynb"
        text = notebook(*cells) if is_notebook else "".join(f"# %%\n{cell}\n" for cell in cells)
        self.file.write_text(text, "utf-8")

    def shows(self, *cells):
        self.write(cells)
        build(Inputs(self.file), self.session)
        return self.page

    def whole(self):
        """The page of a run from the top, in a copy of the folder as it is."""
        twin = self.file.parent.with_name("twin")
        shutil.rmtree(twin, ignore_errors=True)
        file = shutil.copytree(self.file.parent, twin) / self.file.name
        build(Inputs(file), SESSION, is_fresh=True)
        return body(file.with_suffix(".html").read_text("utf-8"))

    def _hear(self, notice):
        if not notice.startswith("Running the code with"):
            self.said.append(notice)

    def _show(self, files, drafts):
        self.page, self.drafts = body(files["index.html"].decode()), drafts


def body(page):
    return re.search(r"<main.*</main>", page, re.DOTALL)[0]


@pytest.fixture
def preview(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "SLOW_SECONDS", 0)
    (tmp_path / "work").mkdir()
    with Session(is_preview=True) as session:
        yield Preview(tmp_path / "work", session)


HELPER = "calls = []\ndef count():\n    calls.append(1)\n    return len(calls)"
# For each kind of state: the cell that makes it, and a cell that changes it and shows it.
PLAIN = {
    "list": ("a = [1]; b = {'a': a}", "a.append({n}); print(b)"),
    "class": (
        "class C:\n    lr = 1\nc = C()",
        "C.lr += {n}; C.new = hasattr(C, 'new'); print(c.lr, c.new)",
    ),
    "slots": (
        "class S:\n    __slots__ = 'x', 'y'\ns = S(); s.x = 1",
        "s.x += {n}; print(s.x, hasattr(s, 'y')); s.y = 1",
    ),
    "closure": (
        "def counter(n=0):\n    def step():\n        nonlocal n\n        n += 1\n"
        "        return n\n    return step\nstep = counter()",
        "print(step() + {n})",
    ),
    "default": ("def f(seen=[]):\n    seen.append(0)\n    return seen", "print(f(), {n})"),
    "closed file": (
        "with open('helper.py') as file: text = file.read()",
        "print(file.closed, {n})",
    ),
    "helper": ("import helper", "print(helper.count() * {n})"),
    "late helper": ("pass", "import late; print(late.count() * {n})"),
    "random": (
        "import random; own = random.Random(1)",
        "print(random.random(), own.gauss(0, {n}))",
    ),
    "logger": (
        "import logging, sys",
        "log = logging.getLogger('hw'); log.addHandler(logging.StreamHandler(sys.stdout))\n"
        "log.warning({n}); log.warning(len(log.handlers))",
    ),
    "folder": ("import os; os.makedirs('plots', exist_ok=True)", "open('plots/{n}', 'w').close()"),
    "new name": ("pass", "print('fresh' in dir(), {n}); fresh = 1"),
    "environment": (
        "import os",
        "os.environ['N'] = os.environ.get('N', '') + '{n}'; print(os.environ['N'])",
    ),
}
LIBRARIES = {
    "view": ("import numpy as np\nx = np.zeros(4); v = x[1:3]", "v += {n}; x[1] *= 2; print(x, v)"),
    "numpy's random": (
        "import numpy as np\nrng = np.random.default_rng(0)",
        "print(rng.random(), np.random.rand(2)); np.set_printoptions(precision={n})",
    ),
    "frame": (
        "import pandas as pd\ndf = pd.DataFrame({'a': [1.5, 2], 'l': [[], []]}); column = df.a",
        "df.loc[0, 'a'] += {n}; df[f'c{{df.shape[1]}}'] = 1; df.l[0].append(1); print(df, column)\n"
        "df.sort_values('a', inplace=True); pd.set_option('display.precision', {n})",
    ),
    "style": (
        "pass",
        "import matplotlib.pyplot as plt\nprint(plt.rcParams['font.size'])\n"
        "plt.rcParams['font.size'] += {n}",
    ),
    "figure": (
        "import matplotlib.pyplot as plt\nfig, ax = plt.subplots(figsize=(2, 2))\n"
        "fig.canvas.draw()",
        "ax.plot([0, {n}], 'r'); fig",
    ),
    "model": (
        "from sklearn.tree import DecisionTreeRegressor\n"
        "tree = DecisionTreeRegressor().fit([[0], [9]], [1, 2])",
        "print(tree.predict([[1]])); tree.fit([[0], [9]], [{n}, 2]);",
    ),
}
# These can't be put back, so their edits start higher up.
FRAGILE = {
    "generator": ("numbers = (n for n in range(99))", "print(next(numbers) + {n})"),
    "iterator": ("letters = iter('abcdefghijklmnopqrstuvwxyz')", "print(next(letters) * {n})"),
    "open file": ("stream = open('helper.py')", "print(stream.read({n}))"),
    "cache": (
        "import functools\n@functools.lru_cache\ndef g(): print('worked')",
        "g(); print({n})",
    ),
    "emptied folder": (
        "import os, shutil; shutil.rmtree('logs', ignore_errors=True); os.makedirs('logs/a')",
        "open('logs/a/{n}', 'w').close(); print(os.listdir('logs/a'))",
    ),
    "temporary folder": (
        "import os, tempfile; scratch = tempfile.mkdtemp()",
        "open(scratch + '/{n}', 'w').close(); print(os.listdir(scratch))",
    ),
    "spawned seeds": (
        "import numpy as np; parent = np.random.PCG64(0)",
        "print(parent._seed_seq.spawn(1)[0].spawn_key, {n})",
    ),
    "file": (
        "open('out', 'w').write('0');",
        "open('out', 'a').write('{n}'); print(open('out').read())",
    ),
}


def with_helpers(preview):
    for name in ("helper.py", "late.py"):
        preview.file.with_name(name).write_text(HELPER)
    return preview


def edit_at_random(preview, kinds, seed, edits):
    """How many of the pages were resumed. Each must be a whole run's."""
    chance, resumed = random.Random(seed), 0
    cells = [start for start, _ in kinds.values()]
    cells += [change.format(n=1) for _, change in kinds.values()]
    for step in range(edits):
        place = chance.randrange(len(kinds), len(cells) + 1) if step else len(cells)
        new = chance.choice([*kinds.values()])[1].format(n=chance.randrange(2, 7))
        cells[place : place + chance.randrange(2)] = [new]
        preview.write(cells)
        expected = preview.whole()
        assert preview.shows(*cells) == expected
        resumed += "resumed" in "".join(preview.drafts)
    return resumed


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".ipynb", ".py"])
@pytest.mark.parametrize("seed", range(2))
def test_each_resumed_page_is_a_whole_runs(preview, seed, suffix):
    preview.file = with_helpers(preview).file.with_suffix(suffix)
    assert edit_at_random(preview, PLAIN, seed, 10) > 0


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".ipynb", ".py"])
@pytest.mark.parametrize("seed", range(2))
def test_so_is_it_with_libraries_and_with_what_cant_be_copied(preview, seed, suffix):
    preview.file = with_helpers(preview).file.with_suffix(suffix)
    kinds = LIBRARIES | dict(random.Random(seed).sample([*FRAGILE.items()], 2 * seed))
    assert edit_at_random(preview, kinds, seed, 8) > 0


@pytest.mark.parametrize(
    "kind", [*PLAIN, *FRAGILE, *(pytest.param(kind, marks=pytest.mark.slow) for kind in LIBRARIES)]
)
def test_each_kind_of_state_is_put_back_or_made_again(preview, kind):
    start, change = (PLAIN | LIBRARIES | FRAGILE)[kind]
    with_helpers(preview).shows(start, change.format(n=2))
    assert preview.shows(start, change.format(n=3)) == preview.whole()
    if kind == "figure" and "its cycle can't be put back" in "".join(preview.said):
        pytest.skip("before 3.8, Matplotlib's axes hold an iterator, so the run starts at the top")
    assert (preview.drafts == ["hw.ipynb resumed after cell 1"]) == (kind not in FRAGILE)
    assert ("runs from the top, as" in "".join(preview.said)) == (kind in FRAGILE)


@pytest.mark.slow
def test_a_training_loop_at_the_top_level_resumes(preview):
    require("torch")
    start = "import torch\nnet, x = torch.nn.Linear(2, 1), torch.rand(8, 2)\n"
    start += "optimiser = torch.optim.Adam(net.parameters())"
    loop = (
        "for _ in range({}):\n    optimiser.zero_grad()\n    loss = net(x + torch.rand(1)).sum()\n"
    )
    loop += "    loss.backward()\n    optimiser.step()\nprint(loss.item(), net.weight)"
    for epochs in (2, 3):
        page = preview.shows(start, loop.format(5), "print(loss)\n" + loop.format(epochs))
    assert (page, preview.drafts) == (preview.whole(), ["hw.ipynb resumed after cell 2"])

    graph = f"{start}\ny = net(x).square().sum()"
    for name in ("weight", "bias"):
        page = preview.shows(graph, f"y.backward(); print(net.{name}.grad)")
    assert page == preview.whole()


def test_a_failure_costs_no_training_and_a_change_above_starts_from_the_top(preview):
    data = preview.file.with_name("data.txt")
    data.write_text("1")
    train = f"{preview.log.line}x = int(open('data.txt').read())"
    for broken in ("x / 0", "x +"):
        with pytest.raises(ReportError):
            preview.shows(train, broken)
    assert (words(preview.shows(train, "x + 40"))[-2:], len(preview.log)) == ("41", 1)
    data.write_text("2")
    assert (words(preview.shows(train, "x + 40"))[-2:], len(preview.log)) == ("42", 2)
    assert preview.said == ["hw.ipynb runs from the top, as data.txt has changed."]
    preview.shows(f"{train} * 2", "x")
    assert (len(preview.log), preview.drafts) == (3, [])


@pytest.mark.parametrize("slow_cell", [0, 1])
def test_an_edit_in_mid_run_keeps_the_cells_above_it(preview, slow_cell):
    started = preview.log.file.with_name("started")
    cells = [preview.log.line + "x = 41", "x"]
    cells[slow_cell] += (
        f"\nimport time; open({str(started)!r}, 'w'); time.sleep({1 + 999 * slow_cell})"
    )

    def edit():
        while not started.exists():
            time.sleep(0.02)
        preview.write([cells[0], "x + 1"])

    threading.Thread(target=edit, daemon=True).start()
    with pytest.raises(Outdated):
        preview.shows(*cells)
    assert words(preview.shows(cells[0], "x + 1")).endswith("42")
    assert len(preview.log) == 1


@pytest.mark.slow
def test_variables_that_are_too_slow_to_copy_start_from_the_top(preview):
    start = "import collections\nx = collections.deque([0] for _ in range(10**6))"
    for cell in ("1", "2"):
        preview.shows(start, cell)
    assert preview.said == ["hw.ipynb runs from the top, as the variables take too long to copy."]


def test_a_resumed_result_enters_neither_the_site_nor_the_cache(draft, preview):
    session, shown = preview.session, []
    session.show = lambda files, drafts: shown.append(files)
    draft.with_notebook(f"{preview.log.line}x = 'wh'", "x + 'ole'").build(session=session)
    site = snapshot(draft.site)
    for prose in ("# One", "# Two"):
        draft.with_notebook(f"{preview.log.line}x = 'wh'", "x + 'ittled'")
        draft.write("en.md", prose)
        draft.build(session=session)
    assert (b"whittled" in shown[-1]["en/one.html"], len(preview.log)) == (True, 1)
    assert snapshot(draft.site) == site
    assert not any(b"whittled" in data for data in snapshot(draft.root / ".cache").values())
    assert ("whittled" in draft.text(), len(preview.log)) == (True, 2)


def test_a_run_that_has_yet_to_close_a_file_is_not_kept(preview):
    preview.shows("out = open('out', 'w'); out.write('1');", "2")
    assert preview.drafts == ["hw.ipynb has not exited"]
    assert not (file_workspace(preview.file) / "runs").exists()
