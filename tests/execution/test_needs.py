"""Chapters and scripts that feed each other."""

import re

import pytest
from support import RunLog, words

USE = "x = open('../prep/clean.txt').read()"


@pytest.fixture
def draft(draft):
    draft.edit("report.toml", '["one"]', '["one", "prep"]')
    draft.write("prep/en.md", "# Prep")
    draft.write("one/en.md", "# One\n\n<%= x %>")
    return draft


def prepare(draft, value, settings="", pause=0.3):
    code = f"import time; time.sleep({pause}); open('clean.txt', 'w').write('{value}')"
    return draft.with_script(code, settings, slug="prep")


def test_a_chapter_follows_the_one_that_it_needs(draft, tmp_path):
    log = RunLog(tmp_path / ".runs")
    draft.with_script(log.line + USE, 'needs = ["prep"]')
    assert [words(prepare(draft, value).text()) for value in (1, 2)] == ["1", "2"]
    assert prepare(draft, 2, pause=0).notices() == []
    assert len(log) == 2


def test_a_built_in_kind_can_need_a_script(draft):
    rows = "''.join(f'{x},{SLOPE * x}\\n' for x in range(12))"
    draft.write(
        "one/chapter.toml",
        'experiment = "polynomial"\nneeds = ["prep"]\n[data]\nfile = "../prep/t.csv"',
    )
    draft.write("one/en.md", "# One")
    for slope in (2, 3):
        draft.with_script(
            f"SLOPE = {slope}\nopen('t.csv', 'w').write('x,y\\n' + {rows})", slug="prep"
        )
        assert draft.results()["fits"][0]["coefficients"][1] == pytest.approx(slope)


@pytest.mark.slow
def test_an_overlap_that_nobody_declared_never_gives_a_stale_page(draft):
    prepare(draft.with_script(USE), 1)
    assert 'add needs = ["that-chapter"]' in draft.error()
    draft.write("prep/clean.txt", "0")
    assert 'Add needs = ["prep"]' in prepare(draft, 1, pause=3).error()
    assert words(draft.text()) == "1"
    assert 'Add needs = ["prep"]' in "".join(prepare(draft, 2).notices())
    assert words(draft.text()) == "2"


def test_two_chapters_that_write_one_file_settle(draft, tmp_path):
    log = RunLog(tmp_path / ".runs")
    for slug in ("one", "prep"):
        draft.with_script(f"{log.line}x = open('../shared.txt', 'w').write('{slug}')", slug=slug)
    for text in "abc":
        draft.shows(text)
    assert len(log) == 2


@pytest.mark.parametrize(
    ("needs", "error"), [("perp", "Did you mean 'prep'?"), ("prep", "one needs prep needs one")]
)
def test_bad_needs_are_refused(draft, needs, error):
    prepare(draft.with_script(USE, f'needs = ["{needs}"]'), 1, 'needs = ["one"]')
    assert draft.error().startswith("one/chapter.toml:2: ")
    assert error in draft.error()


@pytest.fixture
def several(draft, tmp_path):
    """Three scripts, of which the second feeds the last. Each notes its runs."""
    draft.edit("report.toml", '["one", "prep"]', '["one"]')
    draft.write("one/chapter.toml", 'script = "p*.py"')
    plot = "import matplotlib.pyplot as plt; plt.title('Plot{0}'); plt.savefig('fig{0}.png')"
    log = RunLog(tmp_path / ".runs")
    scripts = {
        1: f"import os; K = 1; mse = 0.5 * K; os.listdir(); {plot.format(1)}",
        2: "SEED = 0; mse = 0.25; rows = [{'a': 7}]; open('fed', 'w').write(str(SEED + 3))",
        10: f"x = int(open('fed').read()); {plot.format(10)}",
    }
    for number, code in scripts.items():
        noted = log.line.replace("'.'", f"'{number} '")
        draft.write(f"one/p{number}.py", f"{code}\n{noted}")
    draft.runs = lambda: log.file.read_text().split()
    return draft


def test_several_scripts_run_in_order_and_only_where_something_changed(several):
    assert words(several.shows("<%= x %> <%= p1.mse %> <%= p2.mse %>")) == "3 0.500 0.250"
    assert "<%= p2.mse %>" in several.error("<%= mse %>")
    several.edit("one/p2.py", "0.25", "0.75")
    several.shows("<%= x %>")
    several.edit("one/p2.py", "+ 3", "+ 4")
    assert words(several.text()) == "4"
    assert several.runs() == ["1", "2", "10", "2", "2", "10"]
    several.write("one/p3.py", "y = 9")
    assert words(several.shows("<%= y %>")) == "9"


def test_a_script_that_changes_an_earlier_ones_output_never_starts_from_its_own(several):
    change = "x = int(open('fed').read()) * {}; open('fed', 'w').write(str(x))"
    for factor in (10, 20):
        several.write("one/p10.py", change.format(factor))
        assert words(several.shows("<%= x %>")) == str(3 * factor)
    several.shows("Again: <%= x %>")
    assert several.runs() == ["1", "2", "2"]


def test_prose_shows_the_cells_figures_and_tables_of_them_all(several):
    shown = words(several.shows("![](figure:2)\n\n![](fig1.png)\n\n![](table:rows)\n\n![](cell:2)"))
    assert [word for word in shown.split() if word.startswith("Plot")] == ["Plot10", "Plot1"]
    assert ("a 7" in shown, "SEED" in shown) == (True, True)
    (several.root / "content/one/en.md").unlink()
    assert re.findall(r"p\d+\.py", words(several.text())) == ["p1.py", "p2.py", "p10.py"]


@pytest.mark.slow
def test_a_variation_runs_them_all(several):
    settings = 'readouts = ["p1.mse"]\n[sliders]\nK = [1, 4]\n[redraws]\ncount = 3\nvary = "SEED"'
    several.write("one/chapter.toml", f'script = "p*.py"\n{settings}')
    cited = '<%= redraws.share("x == SEED + 3 and p2.mse < p1.mse") %>\n\n![](explorer:fig10)'
    assert words(several.shows(cited)).startswith("1 ")
    assert '"2"' in (several.site / "en/one/fig10.js").read_text("utf-8")


def test_code_that_fills_the_cores_takes_turns_and_keeps_pythons_threads(draft, tmp_path):
    log = RunLog(tmp_path / ".runs")
    code = f"""
        import os, time
        if False: import torch
        {log.line.replace("'.'", "'['").strip()}
        time.sleep(0.3)
        {log.line.replace("'.'", "']'").strip()}
        x = os.environ.get("OMP_WAIT_POLICY", "unset")
    """
    draft.with_script(code, slug="prep")
    assert words(draft.with_script(code).text()) == "unset"
    assert log.file.read_text() == "[][]"
