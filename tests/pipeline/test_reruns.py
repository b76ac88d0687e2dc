"""Code runs again when something that it read has changed, and only then."""

import os
import shutil

import pytest
from support import RunLog, fitbook, markdown, words

POLARS = "import polars as pl\n"


@pytest.fixture
def log(tmp_path):
    return RunLog(tmp_path / "runs")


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
    draft.build(seed=1)
    draft.build()
    assert len(log) == 2
    assert not draft.build()
    draft.build(is_fresh=True)
    assert len(log) == 3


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


def test_the_files_that_a_run_wrote_follow_the_result_but_the_authors_edits_stay(draft, log):
    draft.with_script(f"import random\n{log.line}open('out.txt', 'w').write(str(random.random()))")
    out = draft.root / "content/one/out.txt"
    draft.build()
    first = out.read_text("utf-8")
    draft.build(seed=1)
    assert out.read_text("utf-8") != first
    draft.build()
    assert out.read_text("utf-8") == first
    out.unlink()
    draft.build()
    assert out.read_text("utf-8") == first
    out.write_text("mine")
    draft.build()
    assert (out.read_text("utf-8"), len(log)) == ("mine", 2)


def test_a_file_that_the_code_reads_and_then_writes_is_an_input(draft):
    draft.with_script("n = int(open('n.txt').read()) + 1\nopen('n.txt', 'w').write(str(n))")
    draft.write("one/n.txt", "0")
    assert [words(draft.shows("<%= n %>")) for _ in range(2)] == ["1", "2"]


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
