"""A variation is a fresh run of the script with one line edited."""

import json
import multiprocessing
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support import SESSION, RunLog, words

from generator.execution.plan import plan_report
from generator.execution.scheduler import Scheduler
from generator.execution.store import Store
from generator.project.inputs import Inputs
from generator.project.loading import load_report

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
    report, inputs = load_report(draft.root), Inputs(draft.root)
    plans, store = (
        plan_report(report, inputs, {"one": figures}),
        Store(report.workspace, inputs.peek),
    )
    with Scheduler(plans, store, inputs, SESSION) as runs:
        return runs.outputs("one")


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


TRAIN = "open(NAME, 'w').write(str(SEED + int(open('data.txt').read())))"
LOADERS = {
    "exists": f"NAME = 'w'\nif not os.path.exists(NAME): {TRAIN}",
    "try": f"NAME = 'w'\ntry: open(NAME).close()\nexcept FileNotFoundError: {TRAIN}",
    "f-string": f"NAME = f'w{{len(\"ab\")}}.txt'\nif not os.path.isfile(NAME): {TRAIN}",
    "listing": f"NAME = 'w'\nif NAME not in os.listdir(): {TRAIN}",
    "helper": "import helper\nNAME = helper.model(SEED)",
    "above": f"NAME = '../../../w'\nif not os.path.exists(NAME): {TRAIN}",
    "newest": f"NAME = max(glob.glob('w*'), default=0) or f'w{{SEED}}'\n"
    f"if not glob.glob('w*'): {TRAIN}",
    "folder": f"NAME = 'ckpt/w'\nif not os.path.isdir('ckpt'): os.mkdir('ckpt'); {TRAIN}",
    "any name": "NAME = max(glob.glob('w*'), default=0) or 'w' + 'abc'[SEED % 3] * (SEED > 0)\n"
    f"if not glob.glob('w*'): {TRAIN}",
    "module": "if not os.path.exists('best.py'): open('best.py', 'w').write(f'N = {SEED + 1}')\n"
    "import best; NAME = 'out'; open(NAME, 'w').write(str(best.N))",
    "chain": "if not os.path.exists('w'):\n    NAME = 'features'\n"
    f"    if not os.path.exists(NAME): {TRAIN}\n"
    "    shutil.copy(NAME, 'w')\nNAME = 'w'",
}


@pytest.mark.parametrize("was_run_by_hand", [False, True])
@pytest.mark.parametrize("way", LOADERS)
def test_a_saved_model_does_not_reach_the_redraws(draft, way, was_run_by_hand):
    code = f"import glob, os, shutil\nSEED = 0\n{LOADERS[way]}\nx = int(open(NAME).read())"
    helper = "import os\ndef model(SEED, NAME='w'):\n"
    helper += f"    os.path.exists(NAME) or {TRAIN}\n    return NAME"
    draft.with_script(code, REDRAWS).write("one/data.txt", "1")
    folder = draft.write("one/helper.py", helper).parent
    if was_run_by_hand:
        subprocess.run([sys.executable, "-B", "hw.py"], cwd=folder, check=True)
    redraws = outputs_of(draft).redraws
    assert [draw.values["x"] for draw in redraws] == [draw.seed + 1 for draw in redraws]
    assert ("ran without" in "".join(draft.notices())) == was_run_by_hand


ONE = {"one/a1.txt": "1"}
SUM = "x = sum(int(open(name).read()) for name in glob.glob({!r}))"


@pytest.mark.parametrize(
    ("code", "files"),
    [
        (SUM.format("a[01].txt") + "\nopen('a2.txt', 'w').write('5')", ONE),
        ("os.makedirs('d', exist_ok=True)\n" + SUM.format("d/*"), {"one/d/a": "1"}),
        (
            "if not os.path.exists('d'): shutil.copytree('e', 'd')\n" + SUM.format("d/*"),
            {"one/e/a": "1"},
        ),
        ("os.mkdir('out'); open('out/a', 'w').write('1')\n" + SUM.format("out/*"), {}),
        ("os.chdir('../../data')\n" + SUM.format("*"), {"../data/a": "1"}),
        ("x = 1\nif SEED: from models.big import x", {"one/models/big.py": "x = 1"}),
        ("import sys; sys.path.append('../lib')\nfrom far import x", {"lib/far.py": "x = 1"}),
        (f"K = 1\n{FIGURE}x = int(os.path.getsize('fit.png') > 0)", {}),
        (f"K = 1\n{FIGURE}x = len(glob.glob('*.png'))", {}),
        ("x = int(open('a1.txt').read()); open('a1.txt', 'w').write(str(x))", ONE),
        ("x = int(os.popen('sort a' + '1.txt').read())", ONE),
    ],
)
def test_each_redraw_finds_what_a_run_by_hand_would(draft, code, files):
    draft.with_script(f"import glob, os, shutil\nSEED = 0\n{code}", REDRAWS)
    for name, text in files.items():
        draft.write(name, text)
    assert [draw.values["x"] for draw in outputs_of(draft).redraws] == [1, 1, 1]


@pytest.mark.parametrize("change", ["open('a', 'w').write(text * 2)", "os.rename('a', 'done')"])
def test_an_input_that_the_main_run_spoils_stops_the_build(draft, change):
    draft.with_script(f"import os\nSEED = 0\ntext = open('a').read()\n{change}", REDRAWS)
    draft.write("one/a", "1")
    assert "can't start as the main run did" in draft.error()


def test_nor_does_a_second_saved_model_stand_in_for_the_first(draft):
    code = """
        import os
        SEED = 0
        saved = next(filter(os.path.exists, ["best.pt", "last.pt"]), None)
        x = int(open(saved).read()) if saved else SEED
        for name in [] if saved else ["best.pt", "last.pt"]:
            open(name, "w").write(str(x))
    """
    draft.with_script(code, REDRAWS)
    for name in ("best.pt", "last.pt"):
        draft.write(f"one/{name}", "7")
    redraws = outputs_of(draft).redraws
    assert [each.values["x"] for each in redraws] == [each.seed for each in redraws]


@pytest.mark.parametrize(
    "model",
    [
        "import helper, joblib; x = joblib.Memory(CACHE, verbose=0).cache(helper.train)()",
        "try: x = open(CACHE).read()\nexcept OSError: x = open(CACHE, 'w').write(str(SEED))",
    ],
)
def test_a_model_in_the_home_folders_cache_is_no_librarys(draft, tmp_path_factory, model):
    (cache := tmp_path_factory.mktemp("home") / ".cache").mkdir()
    draft.with_script(f"SEED = 0\nCACHE = {str(cache / 'hw')!r}\n{model}", REDRAWS)
    draft.write("one/helper.py", "import random\ndef train(): return random.random()")
    assert "give it a relative path" in draft.error()


def test_settings_that_the_code_saves_back_are_not_dropped_in_silence(draft):
    code = """
        import json, os
        SEED, config = 0, {"offset": 0}
        if os.path.exists("c.json"):
            config.update(json.load(open("c.json")))
        json.dump(config, open("c.json", "w"))
        x = SEED + config["offset"]
    """
    draft.with_script(code, REDRAWS).write("one/c.json", '{"offset": 1000}')
    assert "c.json and saves it back" in draft.error()
    draft.write("one/c.json", '{"offset": 0}')
    redraws = outputs_of(draft).redraws
    assert [each.values["x"] for each in redraws] == [each.seed for each in redraws]


def test_every_state_of_a_slider_trains_even_the_opening_one(draft):
    load = (
        "import os\nname = f'k{K}.txt'\nif not os.path.exists(name): open(name, 'w').write(str(K))"
    )
    draft.with_script(f"K = 1\n{load}\nx = open(name).read()\n{FIGURE}", "[sliders]\nK = [1, 2]")
    for name in ("k1.txt", "k2.txt"):
        draft.write(f"one/{name}", "old")
    states = outputs_of(draft, "fit").sliders.variations
    assert [state.values["x"] for state in states] == ["1", "2"]
    assert draft.read("one/k1.txt") == draft.read("one/k2.txt") == "old"


@pytest.mark.parametrize("asks", ["os.path.exists(NAME)", "glob.glob(NAME + '*')"])
def test_a_model_at_an_absolute_path_stops_the_build(draft, asks):
    model = draft.write("one/w", "7")
    code = f"import glob, os\nSEED = 0\nNAME = {str(model)!r}\n"
    code += f"if not {asks}: open(NAME, 'w')\nopen(NAME)"
    assert "give it a relative path" in draft.with_script(code, REDRAWS).error()
    assert model.read_text() == "7"


def test_a_download_is_an_input_and_a_model_made_online_is_not(draft, tmp_path):
    log = RunLog(tmp_path / ".downloads")
    code = f"""
        import os, socket
        SEED = 0
        if not os.path.exists("data"):
            {log.line}
            socket.getaddrinfo("127.0.0.1", 80)
            open("data", "w").write("1")
        if not os.path.exists("w"):
            socket.getaddrinfo("127.0.0.1", 80)
            open("w", "w").write(str(SEED + int(open("data").read())))
        x = int(open("w").read())
    """
    draft.with_script(code.replace(log.line, log.line.strip()), REDRAWS.replace("3", "8"))
    redraws = outputs_of(draft).redraws
    assert [draw.values["x"] for draw in redraws] == [draw.seed + 1 for draw in redraws]
    assert len(log) < 8


def test_a_folder_of_many_files_takes_few_runs_to_sort(draft, tmp_path):
    log = RunLog(tmp_path / ".runs")
    for number in range(60):
        draft.write(f"one/images/class{number % 20}/{number}.txt", "1")
    code = (
        "import glob\nSEED = 0\nx = sum(int(open(n).read()) for n in glob.glob('images/*/*.txt'))"
    )
    redraws = outputs_of(draft.with_script(log.line + code, REDRAWS)).redraws
    assert ([draw.values["x"] for draw in redraws], len(log)) == ([60] * 3, 1 + 1 + 3)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_sees_the_sliders_value(draft, method):
    code = f"""
        import multiprocessing
        K = 2
        def times(n): return n * K
        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                x = sum(pool.map(times, [1, 2, 3]))
            {FIGURE.replace(chr(10), "; ")}
    """
    states = outputs_of(
        draft.with_script(code, "[sliders]\nK = [1, 2, 10]"), "fit"
    ).sliders.variations
    assert [state.values["x"] for state in states] == [6, 12, 60]


def test_a_seed_that_is_assigned_twice_follows_the_redraw_twice(draft):
    draft.with_script("SEED = 0\na = SEED\n# %%\nSEED = 0\nb = SEED\nSEED = 1", REDRAWS)
    assert all(
        draw.values["a"] == draw.values["b"] == draw.seed for draw in outputs_of(draft).redraws
    )
    assert "hw.py:6: 'SEED' gets another value here" in "".join(draft.notices())


def test_a_sliders_values_are_as_written(draft):
    draft.with_script(f"K = 1\nx = str(K)\n{FIGURE}", '[sliders]\nK = [1, "max (inf)", -inf]')
    states = outputs_of(draft, "fit").sliders.variations
    assert [state.values["x"] for state in states] == ["1", "max (inf)", "-inf"]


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


@pytest.mark.parametrize(
    "write",
    [
        "try: open({!r}, 'w').write(str(SEED))\nexcept OSError: pass",
        "import polars; polars.DataFrame([SEED]).write_csv({!r}, include_header=False)",
        "import os; os.system(f'echo {{SEED}} > ' + {!r})",
    ],
)
def test_a_write_by_an_absolute_path_stops_the_build_even_if_it_is_caught(draft, write):
    notes = draft.write("notes.txt", "")
    error = draft.with_script(f"SEED = 0\n{write.format(str(notes))}", REDRAWS).error()
    assert "give it a relative path" in error
    assert notes.read_text("utf-8").strip() == "0"


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are a POSIX shell's")
@pytest.mark.parametrize(
    "write",
    [
        "os.system(f'echo {SEED} >> $HOME/.notes/a')",
        "os.system(f'sh save.sh {SEED}')",
        "open(os.path.expanduser('~/.notes/a'), 'a').write(str(SEED))",
    ],
)
def test_nor_can_a_variation_write_in_the_home_folder(draft, tmp_path, monkeypatch, write):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    notes = draft.write("../../home/.notes/a", "")
    draft.write("one/save.sh", "echo $1 >> ~/.notes/a")
    assert "relative path" in draft.with_script(f"import os\nSEED = 0\n{write}", REDRAWS).error()
    assert notes.read_text().strip() == "0"


def test_only_the_main_run_changes_the_authors_files(draft):
    code = """
        import os, polars, sqlite3
        SEED = 0
        polars.DataFrame({"seed": [SEED]}).write_csv("../../submission.csv")
        with sqlite3.connect("d.db") as database:
            database.execute("insert into t values (?)", [SEED])
            rows, = database.execute("select count(*) from t").fetchone()
        open("big.bin", "a").write("1")
    """
    file = draft.with_script(code, REDRAWS).root / "content/one/d.db"
    with closing(sqlite3.connect(file)) as database:
        database.executescript("create table t (n); create table big as select zeroblob(2e7)")
        for text in ("One.", "Two."):
            draft.shows(text)
        assert database.execute("select * from t").fetchall() == [(0,)]
    assert draft.read("../submission.csv").split() == ["seed", "0"]
    assert draft.read("one/big.bin") == "1"
    assert len({draw.values["rows"] for draw in outputs_of(draft).redraws}) == 1


def test_a_redraw_that_fails_is_reported_with_its_seed(draft):
    error = draft.with_script("SEED = 0\nassert SEED == 0, SEED", REDRAWS).error()
    seed = error.rpartition(" ")[2]
    assert error.startswith(f"one/hw.py:2: The run with the seed {seed} failed, in a clean copy")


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
