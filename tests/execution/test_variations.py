"""A variation is a fresh run of the script with one line edited."""

import json
import subprocess
import sys

import pytest
from support import SESSION, RunLog, words

from generator.pipeline.runs import Runs
from generator.project.inputs import Inputs
from generator.project.report import load_report

SCRIPT = """\
import json, os, random
名稱, K = "甲", 3  # neighbours
SEED: int = 0
if __name__ == "__main__":
    RATE = (1 +
            1)
random.seed(SEED)
found = "state" in os.listdir()
open("state", "w").write(str(K))
score = K * RATE + random.random() + found + float(open("../offset.txt").read())
print(json.dumps(score))
"""
FIGURE = "import matplotlib.pyplot as plt\nplt.title(f'K is {K}')\nplt.savefig('fit.png')\n"
REDRAWS = '[redraws]\ncount = 3\nvary = "SEED"'


def outputs_of(draft, *figures):
    report = load_report(draft.root)
    return Runs(report, Inputs(draft.root), SESSION, {"one": figures}).outputs("one")


@pytest.fixture
def draft(draft):
    draft.write("offset.txt", "100")
    return draft


def test_each_variation_equals_a_fresh_run_with_that_line_edited(draft, tmp_path):
    draft.with_script(SCRIPT + FIGURE, f"[sliders]\nK = [1, 5]\nRATE = [2, 0.5]\n{REDRAWS}")
    outputs = outputs_of(draft, "fit")
    assert outputs.sliders.options == {"K": [1, 3, 5], "RATE": [2, 0.5]}
    assert outputs.sliders.start == {"K": 3, "RATE": 2}
    variations = [*outputs.sliders.variations, *outputs.redraws]
    assert len(variations) == 3 * 2 + 3

    (tmp_path / "offset.txt").write_text("100")
    for index, variation in enumerate(variations):
        given = {"K": 3, "RATE": 2, "SEED": 0} | variation.settings
        edited = SCRIPT.replace('", 3', f'", {given["K"]}').replace("= 0", f"= {given['SEED']}")
        (folder := tmp_path / str(index)).mkdir()
        (folder / "hw.py").write_text(edited.replace("(1 +", f"({given['RATE']} *"), "utf-8")
        printed = subprocess.check_output([sys.executable, "hw.py"], cwd=folder)
        assert variation.values["score"] == json.loads(printed)
    assert (draft.root / "content/one/state").read_text("utf-8") == "3"
    assert not list((draft.root / "content").glob(".*"))


def test_a_redraw_has_its_own_seed_in_the_global_generators_too(draft):
    draft.with_script("import numpy as np\nx = np.random.rand()", "[redraws]\ncount = 4")
    first = outputs_of(draft).redraws
    draft.edit("report.toml", "title", "seed = 1\ntitle")
    assert len({draw.values["x"] for draw in first + outputs_of(draft).redraws}) == 8


def test_only_new_variations_run_and_only_shown_figures_are_drawn(draft, tmp_path):
    log = RunLog(tmp_path / ".runs")
    draft.with_script(f"K = 1\nSEED = 0\n{FIGURE}plt.figure(); plt.title('other')\n{log.line}")
    draft.write("one/chapter.toml", f'script = "hw.py"\n[sliders]\nK = [1, 2]\n{REDRAWS}')
    outputs = outputs_of(draft, "fit")
    assert len(log) == 1 + 1 + 3
    assert sorted(outputs.sliders.variations[1].drawings) == ["1", "fit"]
    assert "K is 2" in outputs.sliders.variations[1].drawings["fit"].svg
    assert not any(draw.drawings for draw in outputs.redraws)

    draft.edit("one/chapter.toml", "[1, 2]", "[1, 2, 3]")
    draft.edit("one/chapter.toml", "count = 3", "count = 5")
    outputs_of(draft, "fit")
    assert len(log) == 5 + 1 + 2


@pytest.mark.parametrize("came_with_the_script", [False, True])
def test_a_saved_model_does_not_reach_the_redraws(draft, came_with_the_script):
    if came_with_the_script:
        draft.write("one/w", "0")
    code = "import os\nSEED = 0\nif not os.path.exists('w'): open('w', 'w').write(str(SEED))\n"
    for last_line in ("x = int(open('w').read())", "x = int(open('w').read()) + 0"):
        redraws = outputs_of(draft.with_script(code + last_line, REDRAWS)).redraws
        assert [draw.values["x"] for draw in redraws] == [draw.seed for draw in redraws]


def test_a_slider_whose_constant_is_set_again_is_refused(draft):
    draft.with_script(f"K = 1\nK = 2  # tuned\n{FIGURE}", "[sliders]\nK = [1, 3]")
    assert "sets 'K' again later" in draft.error("![](explorer:fit)")


def test_a_variation_follows_a_file_that_only_it_reads(draft):
    draft.with_script(
        f"NAME = 'a'\nx = K = open(NAME).read()\n{FIGURE}", "[sliders]\nNAME = ['a', 'b']"
    )
    draft.write("one/a", "1")
    for text in "23":
        draft.write("one/b", text)
        assert outputs_of(draft, "fit").sliders.variations[1].values["x"] == text


def test_a_write_to_the_authors_files_stops_the_build_even_if_it_is_caught(draft):
    code = "SEED = 0\ntry: open('../notes.txt', 'w').write(str(SEED))\nexcept OSError: pass"
    error = draft.with_script(code, REDRAWS).error()
    assert "write only inside the chapter's folder" in error
    assert (draft.root / "content/notes.txt").read_text("utf-8") == "0"


def test_a_large_file_is_shared_until_a_variation_writes_it(draft):
    data = draft.write("one/big.bin", "0" * (2**24 + 1))
    draft.with_script("SEED = 0\nif SEED: open('big.bin', 'a').write('1')", REDRAWS).build()
    assert data.stat().st_size == 2**24 + 1


def test_a_redraw_that_fails_is_reported_with_its_seed(draft):
    error = draft.with_script("SEED = 0\nassert SEED == 0, SEED", REDRAWS).error()
    seed = error.rpartition(" ")[2]
    assert error.startswith(f"one/hw.py:2: The run with the seed {seed} failed. AssertionError")


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ("[sliders]\nDEPTHS = [1]", "chapter.toml:3: hw.py never assigns 'DEPTHS'"),
        ("[sliders]\nDEPTHS = [1]", "Did you mean 'DEPTH'?"),
        ("[sliders]\ninner = [1]", "never assigns 'inner' at its top level"),
        ('[redraws]\ncount = 2\nvary = "SEED"', "chapter.toml:4: hw.py never assigns 'SEED'"),
        (
            "[sliders]\nDEPTH = [1, 2]\n[redraws]\ncount = 1999",
            "2,001 runs, and the limit is 2,000",
        ),
        ("[sliders]\nDEPTH = []", "Bad value"),
    ],
)
def test_bad_settings_are_refused_before_anything_runs(draft, settings, error):
    draft.with_script("DEPTH = 1\ndef f():\n    inner = 1\nopen('ran', 'w')", settings)
    assert error in draft.error()
    assert not (draft.root / "content/one/ran").exists()


def test_prose_cites_redraws_and_a_new_condition_reruns_nothing(draft, tmp_path):
    log = RunLog(tmp_path / ".runs")
    draft.with_script(f"SEED = 0\nx = SEED % 10\nfixed = 1\n{log.line}", REDRAWS.replace("3", "8"))
    values = [draw.values["x"] for draw in outputs_of(draft).redraws]
    for bound in (3, 6):
        shown = draft.shows(f'<%= (8 * redraws.share("x > {bound}")) | fixed(0) %>')
        assert words(shown) == str(sum(value > bound for value in values))
    assert "<svg" in draft.shows("![A cloud.](redraws:x)")
    assert len(log) == 9
    assert "fixed" in draft.error('<%= redraws.share("fixed > 0") %>')


def test_an_explorer_shows_the_scripts_figure_and_its_readouts(draft):
    settings = 'readouts = ["twice"]\n[sliders]\nK = [1, 2]'
    draft.with_script(f"K = 2\ntwice = 21 * K\n{FIGURE}", settings)
    shown = words(draft.shows("![](explorer:fit)"))
    assert "K is 2" in shown
    assert "twice 42" in shown
    assert "Did you mean 'fit'?" in draft.error("![](explorer:fitt)")
    draft.edit("one/chapter.toml", "twice", "twise")
    assert "Did you mean 'twice'?" in draft.error("![](explorer:fit)")
