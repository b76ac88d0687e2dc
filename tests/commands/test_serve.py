"""`fitbook serve`, through its server alone. tests/browser/test_preview.py has the page's side."""

import os
import shutil
import time

import pytest
from support import ROOT, RunLog, Served, notebook

# Until the test says so, by a file that the build can't see the code asking for.
WAIT = "import os, sys, time\nnative = sys.modules[os.name]\n"
WAIT += "while not native.access('../.go', os.F_OK): time.sleep(0.02)\n"


@pytest.fixture
def served(draft):
    with Served(draft.root, "/en/one.html") as served:
        yield served


def test_it_rebuilds_shows_a_failure_and_recovers(draft, served):
    draft.with_experiment().write("one/en.md", "# One\n\nTotal <%= total %>.")
    served.start().shows("Total 6.")
    draft.write("one/values.txt", "10 20")
    served.shows("Total 30.")
    draft.edit("one/experiment.py", "sum(values)", "max(values)")
    served.shows("Total 20.")
    draft.edit("one/en.md", "Total", "$\\lamda$")
    served.says("error", "en.md:3: Bad TeX")
    draft.edit("one/en.md", "$\\lamda$", "Most")
    served.shows("Most 20.")
    served.says("error", "^$")
    assert "fitbook-state" not in (draft.site / "en/one.html").read_text("utf-8")


def test_a_report_that_starts_broken_recovers(draft, served):
    draft.edit("report.toml", "title", "titel")
    served.start().says("error", "Did you mean 'title'?")
    draft.edit("report.toml", "titel", "title")
    served.shows("Text.")


def test_only_the_site_is_served(draft, served):
    draft.build()
    served.start()
    (draft.site / ".git").mkdir()
    (draft.site / ".git/config").write_text("private")
    if os.name != "nt":  # Windows lets few users make links
        (draft.site / "link").symlink_to(draft.root / "content")

    assert served.ask("/en/")[0] == served.ask("/results.json")[0] == 200
    hidden = [
        "/../content/en.md",
        "/%2e%2e/content/en.md",
        "/link/en.md",
        "/.git/config",
        "/static/",
    ]
    assert {served.ask(path)[0] for path in hidden} == {404}
    assert served.ask("/results.json", Host="example.org")[0] == 403
    assert served.ask("/.fitbook-state?guess", "POST")[0] == 403


def test_code_that_rewrites_its_own_input_is_not_run_again_for_that(draft, served):
    draft.with_script("n = int(open('n.txt').read()) + 1\nopen('n.txt', 'w').write(str(n))")
    draft.write("one/n.txt", "0")
    draft.write("one/en.md", "# One\n\nRun <%= n %>.")
    served.start().shows("Run 1.")
    version = served.state()["version"]
    time.sleep(0.3)
    assert served.state()["version"] == version
    draft.edit("one/en.md", "Run", "Still run")
    served.shows("Still run 1.")


@pytest.mark.parametrize("file", ["hw.py", "helper.py"])
def test_a_save_abandons_the_run_that_it_outdates(draft, served, file):
    draft.with_script("import helper").write("one/helper.py", "")
    draft.write(f"one/{file}", "open('../.began', 'w')\nwhile True: pass")
    served.start().until(lambda: (draft.root / "content/.began").exists())
    served.says("progress", r"Running hw.py for \d+ s")
    draft.write(f"one/{file}", "mended = True")
    served.shows("Text.")


def test_a_save_of_prose_spares_a_run_and_outside_files_are_watched(draft, served, tmp_path):
    log, data = RunLog(tmp_path / ".runs"), tmp_path / "data.txt"
    draft.with_script(f"{log.line}{WAIT}x = open('../../../data.txt').read()")
    data.write_text("old")
    served.start().until(lambda: len(log))
    draft.write("one/en.md", "# One\n\nIt is <%= x %>.")
    time.sleep(0.3)
    draft.write(".go", "")
    served.shows("It is old.")
    assert len(log) == 1
    data.write_text("new")
    served.shows("It is new.")


def test_the_page_appears_after_the_main_run_and_its_redraws_fill_in(draft, served):
    go = draft.root / "content/.go"
    waits = WAIT.replace("while ", "while SEED and ").replace("'../.go'", repr(str(go)))
    draft.with_script(f"SEED = 0\n{waits}", '[redraws]\ncount = 2\nvary = "SEED"')
    draft.write("one/en.md", '# One\n\nIn <%= redraws.share("SEED > 0") | percent %> of them.')
    served.start().shows("In — of them.")
    served.says("progress", r"Running hw.py with the seed \d+: 0 of 2")
    go.touch()
    served.shows("In 100% of them.")


def test_an_old_error_goes_as_soon_as_new_code_runs_and_the_cell_is_named(draft, served):
    draft.with_notebook("x = 1", "x / 0")
    served.start().says("error", "ZeroDivisionError")
    draft.with_notebook("x = 1", WAIT)
    served.says("progress", "Running hw.ipynb, cell 2, for")
    assert served.state()["error"] == ""


def test_a_notebook_that_is_read_half_written_gives_no_error(tmp_path):
    (file := tmp_path / "hw.ipynb").write_text(notebook("'first'"))
    with Served(file, "/") as served:
        served.start().shows("first")
        with file.open("w") as stream:
            stream.write((text := notebook("'second'"))[:40]), stream.flush()
            time.sleep(0.08)
            assert served.state()["error"] == ""
            stream.write(text[40:])
        served.shows("second")
    assert "Error" not in served.printed


def test_an_edit_to_a_packaged_template_is_shown(served, tmp_path_factory, monkeypatch):
    checkout = tmp_path_factory.mktemp("checkout")
    for name in ("generator", "templates"):
        shutil.copytree(ROOT / name, checkout / name)
    monkeypatch.chdir(checkout)  # which `python -m` searches first
    served.start().shows("Text.")
    base = checkout / "templates/base.html"
    base.write_text(base.read_text("utf-8").replace("</body>", "Edited</body>"), "utf-8")
    served.shows("Edited")
