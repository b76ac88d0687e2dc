"""Code runs again when something that it read has changed, and only then."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, RunLog, fitbook, markdown, words

from generator.worker.tracking import paths

POLARS = "import polars as pl\n"
UNSEEN = "import python_calamine\n"  # compiled, and not among those that are heard


@pytest.fixture
def log(tmp_path):
    return RunLog(tmp_path / ".runs")


def forge(file, text):
    """Rewrite a file, but keep its time."""
    before = file.stat()
    file.write_text(text, "utf-8")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("x = open('../../data/a.csv').read()[2]", "../data/a.csv"),
        ("x = open(f\"../../../{'a'}.c\" + 'sv').read()[2]", "../../a.csv"),
        (POLARS + "x = pl.read_csv('../../data/a.csv')['n'][0]", "../data/a.csv"),
        (POLARS + "x = pl.read_csv('../../' + 'tr' + '*')['n'][0]", "../train.csv"),
        ("import sys; sys.path.append('../..')\nfrom n import n as x", "../n.py"),
    ],
)
def test_a_file_that_the_code_reads_is_an_input_wherever_it_is(draft, code, name):
    pattern = "n = {}\n" if name.endswith(".py") else "n\n{}\n"
    file = draft.with_script(code).write(name, pattern.format(1))
    assert words(draft.shows("<%= x %>")) == "1"
    (file.write_text if "*" in code else lambda text: forge(file, text))(pattern.format(2))
    assert words(draft.text()) == "2"


def test_an_experiment_that_reads_from_the_reports_root_follows_that_file(draft):
    draft.with_experiment().edit("one/experiment.py", "params.file.read", "Path('train.csv').read")
    for total in ("1", "2"):
        draft.write("../train.csv", total)
        assert words(draft.shows("<%= total %>")) == total


@pytest.mark.parametrize(
    "code",
    [
        "import glob; x = len(glob.glob('../../data/*.csv'))",
        POLARS + "x = len(pl.read_csv('../../data/*.csv'))",
        "from pathlib import Path; x = 1 + Path('../../data', chr(98) + '.csv').exists()",
    ],
)
def test_a_new_file_that_the_code_would_find_is_an_input(draft, code):
    draft.with_script(code).write("../data/a.csv", "n\n1\n")
    assert words(draft.shows("<%= x %>")) == "1"
    draft.write("../data/b.csv", "n\n1\n")
    assert words(draft.text()) == "2"


@pytest.mark.parametrize("library", ["", POLARS])
def test_nothing_else_costs_a_run(draft, log, library):
    draft.with_script(f"{library}{log.line}a, b = 1, 2\nopen('out.csv', 'w').write('1')")
    draft.edit("report.toml", '["one"]', '["one", "two"]').parent.joinpath("two").mkdir()
    draft.write("two/en.md", "# Two")
    assert "no value 'c'" in draft.error("<%= c %>")
    assert words(draft.shows("<%= a %>") + draft.shows("<%= b %>")) == "1 2"
    draft.write("two/photo.png", "a photo")
    draft.write("one/zh-Hant.md", "# 一")
    draft.write("one/en.toml", "")
    draft.write("one/screenshot.png", "a picture")
    draft.edit("one/hw.py", "a, b = 1, 2", "# Two.\n\na, b = (1,\n 2)  # both")
    draft.build()
    assert len(log) == 1
    assert not draft.build()
    draft.build(is_fresh=True)
    assert len(log) == 2


def test_writing_prose_costs_no_run_of_code_that_lists_its_folder(draft, log):
    draft.with_notebook(f"import os\nos.listdir()\n{log.line}").build()
    draft.shows("Now with prose.")
    assert len(log) == 1


def test_a_markdown_cell_costs_no_run(draft, log):
    for text in ("First.", "Second."):
        assert text in draft.with_notebook(markdown(f"# Title\n\n{text}"), log.line).text()
    assert len(log) == 1


@pytest.mark.slow
def test_a_slow_run_is_kept_though_another_page_fails_first(draft, log):
    draft.edit("report.toml", '["one"]', '["one", "slow"]')
    draft.with_script(f"import time; time.sleep(3)\n{log.line}", slug="slow")
    draft.write("slow/en.md", "# Slow")
    draft.write("one/en.md", "# One\n\n$\\lamda$")
    failed = fitbook("build", draft.root)
    assert (failed.returncode, failed.stderr.count("Bad TeX")) == (1, 1)
    draft.write("one/en.md", "# One")
    fitbook("build", draft.root, check=True)
    assert len(log) == 1


def test_a_native_writers_file_is_an_output(draft, log):
    draft.with_script(f"{POLARS}{log.line}pl.DataFrame({{'a': [1]}}).write_csv('out.csv')")
    for text in ("One", "Two"):
        draft.shows(text)
    assert len(log) == 1


def test_going_back_to_a_seed_is_free_for_code_that_writes_nothing(draft, log):
    draft.with_script(log.line)
    for seed in (0, 1, 0, 1):
        draft.build(seed=seed)
    assert len(log) == 2


def test_a_file_that_the_code_reads_and_then_writes_outdates_it_only_by_hand(draft):
    draft.with_script("n = int(open('n.txt').read()) + 1\nopen('n.txt', 'w').write(str(n))")
    draft.write("one/n.txt", "0")
    assert [words(draft.shows(f"{text} <%= n %>")) for text in "abc"] == ["a 1", "b 1", "c 1"]
    draft.write("one/n.txt", "7")
    assert words(draft.text()) == "c 8"


def test_a_saved_model_that_the_author_replaces_is_loaded(draft):
    draft.with_script("""
        from pathlib import Path
        model = Path("model.txt")
        if not model.exists():
            model.write_text("trained")
        x = model.read_text()
    """)
    assert words(draft.shows("<%= x %>")) == "trained"
    draft.write("one/model.txt", "mine")
    assert words(draft.text()) == "mine"


def test_a_copy_of_a_report_does_not_trust_the_originals_files(draft, tmp_path):
    draft.with_script("x = open('a.txt').read()").write("one/a.txt", "old")
    draft.shows("<%= x %>")
    copy = type(draft)(shutil.copytree(draft.root, tmp_path / "copy"))
    copy.write("one/a.txt", "new")
    assert words(copy.text()) == "new"


@pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make links")
def test_links_that_lead_back_up_do_not_hang_the_build(draft):
    draft.with_script(f"{POLARS}K = 1\nx = K", '[redraws]\ncount = 2\nvary = "K"')
    for name in ("up", "back"):
        (draft.root / "content/one" / name).symlink_to("..")
    assert words(draft.shows("<%= x %>")) == "1"


READ = "def read(name): return open(name).read()\n"
IN_A_POOL = """
import multiprocessing as mp
if __name__ == "__main__":
    with mp.get_context("{}").Pool(1) as pool:
        x = pool.map(read, ["a." + "txt"])[0]
"""
CHILD = "import subprocess, sys\nx = subprocess.check_output([sys.executable, {}], text=True)"
READERS = {
    "fork": READ + IN_A_POOL.format("fork"),
    "spawn": READ + IN_A_POOL.format("spawn"),
    "forkserver": READ + IN_A_POOL.format("forkserver"),
    "joblib": READ + "import joblib\nx, = joblib.Parallel(2)([joblib.delayed(read)('a.' + 'txt')])",
    "child": CHILD.format("'h.py'"),
    "isolated child": CHILD.format("'-I', 'h.py'"),
    "shell": "x = !python h.py\nx = x[0]",
    "other program": "import os\nx = os.popen('sort a.' + 'txt').read()",
    "size": "from pathlib import Path\nx = 11 * (Path('a.txt').stat().st_size > 2) or 1",
    "scanned size": "import os\nx = '1'*{e.name: e.stat()[6] - 1 for e in os.scandir()}['a.txt']",
    "polars": POLARS + "x = pl.scan_csv(['a.' + 'txt'], has_header=False).collect().item()",
    "polars in sql": POLARS
    + "x = pl.sql(\"select * from read_csv('a.txt')\").collect().columns[0]",
}
ONLY_POSIX = ("fork", "forkserver")


def reader(draft, way):
    if way in ONLY_POSIX and os.name == "nt":
        pytest.skip("Windows can only spawn")
    draft.with_script(READERS[way]).write("one/h.py", "print(open('a.' + 'txt').read())")
    draft.write("one/a.txt", "1\n")
    return draft


@pytest.mark.parametrize("way", READERS)
def test_a_read_is_found_however_it_is_made(draft, way):
    assert words(reader(draft, way).shows("<%= x %>")) == "1"
    assert not draft.build()
    draft.write("one/a.txt", "11\n")
    assert words(draft.text()) == "11"


@pytest.mark.parametrize("way", ["spawn", "child", "shell"])
def test_a_child_python_is_heard_and_not_assumed(draft, log, way):
    script = reader(draft, way).root / "content/one/hw.py"
    script.write_text(f"if __name__ == '__main__': {log.line}{script.read_text()}")
    draft.build()
    draft.write("one/screenshot.png", "a picture")
    draft.build()
    assert len(log) == 1


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_every_file_that_strace_sees_opened_is_in_the_ledger(draft, tmp_path):
    from generator.execution.plan import plan_report
    from generator.execution.store import Store
    from generator.project.inputs import Inputs
    from generator.project.loading import load_report

    draft.with_script("""
        import multiprocessing as mp, shutil, sqlite3, subprocess, sys
        import numpy as np, pandas as pd, polars as pl, scipy.io
        from PIL import Image
        from lib import tools
        def read(name): return open(name).read()
        if __name__ == "__main__":
            n = [*map(str, range(9))]
            np.loadtxt(n[0]), np.fromfile(n[1]), pd.read_csv(n[2]), pl.read_csv("parts" + "/*")
            scipy.io.mmread(n[3] + ".mtx"), shutil.copy(n[4], "copy"), Image.open(n[5] + ".pgm")
            sqlite3.connect(f"file:{n[6]}?mode=ro", uri=True).execute("select 1")
            subprocess.run([sys.executable, n[7]])
            with mp.get_context("spawn").Pool(1) as pool:
                pool.map(read, n[8:])
    """)
    files = dict.fromkeys([*"012478", "parts/a", "parts/b", "lib/tools.py"], "1\n") | {"6": ""}
    files |= {"3.mtx": "%%MatrixMarket matrix array real general\n1 1\n1\n", "5.pgm": "P2 1 1 1 1"}
    for name, text in files.items():
        draft.write(f"one/{name}", text)
    trace = [
        "strace",
        "-fqqy",
        "--seccomp-bpf",
        "-e",
        "trace=openat,open",
        "-o",
        tmp_path / "trace",
    ]
    subprocess.run([*trace, *COMMAND, "run", "one", "--json"], cwd=draft.root, check=True)

    folder = draft.root / "content/one"
    opened = set(
        re.findall(rf"= \d+<({re.escape(str(folder))}/.*)>", (tmp_path / "trace").read_text())
    )
    report, inputs = load_report(draft.root), Inputs(draft.root)
    ledger = (
        Store(report.workspace, inputs.peek).find(plan_report(report, inputs)["one"].jobs[0]).ledger
    )
    known = {read.path for read in ledger.reads} | {*ledger.written}
    assert opened >= {str(folder / name) for name in files}
    assert {Path(path).name for path in opened - known} <= {"hw.py", "chapter.toml", "lib"}
    assert not ledger.unheard


@pytest.mark.parametrize("make", [os.mkdir, lambda path: path.write_text("")])
def test_the_latest_of_some_runs_is_followed(draft, make):
    draft.with_script("import glob, os\nx = max(glob.glob('runs/*'), key=os.path.getmtime)[-1]")
    (runs := draft.root / "content/one/runs").mkdir()
    for name in "ab":
        make(runs / name)
    for seconds, name in enumerate("aba"):
        os.utime(runs / name, (2e9 + seconds,) * 2)
        assert words(draft.shows("<%= x %>")) == name


@pytest.mark.skipif(os.name == "nt", reason="Windows lets few users make links")
@pytest.mark.parametrize("code", ["Path('latest').resolve().name", "os.readlink('latest')"])
def test_a_repointed_link_is_followed(draft, code):
    draft.with_script(f"import os\nfrom pathlib import Path\nx = {code}")
    for name in "ab":
        (link := draft.write(f"one/{name}", "same").with_name("latest")).unlink(missing_ok=True)
        link.symlink_to(name)
        assert words(draft.shows("<%= x %>")) == name


def test_a_new_matplotlibrc_is_obeyed(draft):
    draft.with_script("import matplotlib.pyplot as plt\nx = int(plt.rcParams['font.size'])")
    assert words(draft.shows("<%= x %>")) == "10"
    for size in ("20", "30"):
        draft.write("one/matplotlibrc", f"font.size: {size}")
        assert words(draft.text()) == size


@pytest.mark.parametrize("journal", ["delete", "wal"])
@pytest.mark.parametrize("address", ["'d.' + 'db'", "'file:d.' + 'db?mode=ro', uri=True"])
def test_a_database_is_an_input(draft, log, journal, address):
    query = "execute('select count(*) from t').fetchone()[0]"
    draft.with_script(f"{log.line}import sqlite3\nx = sqlite3.connect({address}).{query}")
    insert = f"pragma journal_mode = {journal}; create table if not exists t (n);"
    insert += "insert into t values (1)"
    # It ends without closing, which leaves the change in the journal.
    writer = (
        f"import os, sqlite3; d = sqlite3.connect('d.db'); d.executescript({insert!r}); os._exit(0)"
    )
    for count in "123":
        subprocess.run([sys.executable, "-c", writer], cwd=draft.root / "content/one", check=True)
        assert words(draft.shows("<%= x %>")) == count
    draft.build()
    runs = len(log)
    assert (words(draft.shows("<%= x %> rows")), len(log)) == ("3 rows", runs)


@pytest.mark.parametrize(
    "code",
    [
        "import os\nx = os.environ.get('REGION')",
        "import os\nx = os.getenv('REG' + 'ION')",
        "import os\nx = dict(os.environ).get('REGION')",
    ],
)
def test_a_variable_that_the_code_reads_is_an_input_and_is_not_kept(draft, log, monkeypatch, code):
    draft.with_script(f"{log.line}{code}[0]")
    for region in ("North-secret", "South-secret"):
        monkeypatch.setenv("REGION", region)
        assert words(draft.shows("<%= x %>")) == region[0]
    monkeypatch.setenv("TERM_PROGRAM", "another")
    draft.shows("Again <%= x %>")
    assert len(log) == 2
    kept = (file.read_bytes() for file in (draft.root / ".cache").rglob("*") if file.is_file())
    assert not any(b"-secret" in data for data in kept)


def test_a_glob_minds_only_the_names_that_it_could_match(draft, log):
    draft.with_script(f"{log.line}from pathlib import Path\nx = len([*Path().glob('*.csv')])")
    draft.shows("<%= x %>")
    draft.write("one/screenshot.png", "")
    assert (words(draft.text()), len(log)) == ("0", 1)
    draft.write("one/a.csv", "")
    assert words(draft.text()) == "1"


def test_a_module_that_was_missing_is_found(draft):
    draft.with_script("from settings import x")
    draft.write("one/settings.py", "try: from local import x\nexcept ImportError: x = 0")
    assert words(draft.shows("<%= x %>")) == "0"
    draft.write("one/local.py", "x = 1")
    assert words(draft.text()) == "1"


def test_a_comment_in_a_helper_costs_no_run(draft, log):
    draft.with_script(f"{log.line}from helper import x")
    for code in ("x = 1", "# One.\nx = 1", "x = 2  # Two."):
        draft.write("one/helper.py", code)
        shown = words(draft.shows("<%= x %>"))
    assert (shown, len(log)) == ("2", 2)


def test_code_can_copy_a_folder_that_holds_bytecode(draft):
    draft.with_script("import shutil; shutil.copytree('a', 'b')").write(
        "one/a/__pycache__/m.pyc", "1"
    )
    draft.build()
    assert draft.read("one/b/__pycache__/m.pyc") == "1"


def test_comments_and_options_in_a_notebook_cost_no_run(draft, log):
    cells = [f"%matplotlib inline\n{log.line}", "1 + 1"]
    draft.with_notebook(*cells).build()
    shown = draft.with_notebook("# Start", f"# Set up\n{cells[0]}", "#| echo: false\n1 + 1").text()
    assert (words(shown)[-2:], "Set up" in shown, len(log)) == (" 2", True, 1)
    assert words(draft.with_notebook(cells[0], "1 + 1;").text()).endswith(";")


@pytest.mark.parametrize("name", ["one/a.toml", "one/.env", "one/d/a.pdf", "../../data/b.bin"])
def test_with_an_unheard_library_all_the_data_in_reach_counts(draft, log, name):
    draft.with_script(f"{UNSEEN}{log.line}DATA = '../../../data'").write(name, "1")
    draft.shows("One.")
    draft.shows("Two.")
    assert len(log) == 1
    draft.write(name, "22")
    draft.build()
    assert len(log) == 2


def test_what_another_program_writes_is_an_output(draft, log):
    draft.with_script(f"import os\n{log.line}os.system('echo 1 > out.txt')")
    for text in ("One.", "Two."):
        draft.shows(text)
    assert len(log) == 1
    (out := draft.root / "content/one/out.txt").unlink()
    draft.build()
    assert out.exists()


def test_a_picture_that_the_code_no_longer_saves_is_named(draft):
    save = "from PIL import Image\nImage.new('L', (4, 4)).save('fig.png')"
    draft.with_script(save).write("one/en.md", "# One\n\n![A dot.](fig.png)")
    assert draft.notices() == []
    draft.with_script("x = 1")
    assert "fig.png: An earlier run of hw.py wrote this" in "".join(draft.notices())


@pytest.mark.slow
def test_an_endless_loop_that_prints_is_stopped(draft, monkeypatch):
    monkeypatch.setattr("generator.execution.processes.running.MAX_PRINTED_BYTES", 10**6)
    assert "printed more than 1 MB" in draft.with_script("while True: print('x' * 99)").error()


@pytest.mark.parametrize("folder", ["/proc", "/sys/kernel", "/dev", "/usr"])
def test_the_systems_folders_are_never_surveyed_for_data(folder):
    assert paths.is_machines_own(folder, "/home/me/project")
    assert not paths.is_machines_own(f"/home/me{folder}", "/home/me/project")
