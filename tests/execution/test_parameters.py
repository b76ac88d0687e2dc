"""`--set` gives the result of editing the value by hand."""

import multiprocessing

import pytest
from support import fitbook, words

ARGPARSE = """import argparse
def main():
    p = argparse.ArgumentParser()
    p.add_argument({})
    return p.parse_args()
x = main().{}"""
DATACLASS = "from dataclasses import dataclass\n@dataclass\nclass Config:\n    lr: float = 0.1\n"


@pytest.mark.parametrize(
    ("code", "given", "expected"),
    [
        ("K = 5; x = K", "K=7", 7),
        ("K = 5; x = K", "K=1e-3", 0.001),
        ("K = None; x = K", "K=sqrt", "sqrt"),
        ("K = True; x = K", "K=false", False),
        ("K = [1,\n 2]\nx = K", "K=[3, (4,), {'a': -1}]", [3, (4,), {"a": -1}]),
        ("ZIP = '1'; x = ZIP", "ZIP=2.10", "2.10"),
        ("名 = 'a'; x = 名", '名=it\'s "=" \\', 'it\'s "=" \\'),
        ("from pathlib import Path\nP = Path('a'); x = P.stem", "P=b.csv", "b"),
        ("c = {'lr': 0.1, 'n': 2}; x = c['lr']", "c.lr=0.5", 0.5),
        ("c = dict(optim={'lr': 0.1}); x = c['optim']['lr']", "c.optim.lr=0.5", 0.5),
        ("c = {}\nc['lr'] = 0.1; x = c['lr']", "c.lr=0.5", 0.5),
        ("class CFG:\n    lr = 0.1\nx = CFG.lr", "CFG.lr=0.5", 0.5),
        ("import types\nc = types.SimpleNamespace(lr=0.1); x = c.lr", "c.lr=0.5", 0.5),
        (DATACLASS + "c = Config(); x = c.lr", "c.lr=0.5", 0.5),
        (DATACLASS + "c = Config(lr=0.2); x = c.lr", "c.lr=0.5", 0.5),
        (
            ARGPARSE.format("'-b', '--batch-size', type=int, default=8", "batch_size"),
            "batch_size=4",
            4,
        ),
        (ARGPARSE.format("'--name', required=True", "name"), "name=12", "12"),
        (ARGPARSE.format("'--fast', action='store_true'", "fast"), "fast=True", True),
        (ARGPARSE.format("'count', type=int", "count"), "count=3", 3),
        (ARGPARSE.format("'--n', type=int); p.set_defaults(n=4", "n"), "n=9", 9),
        ("c = {'m': {}}\nc['m']['h'] = 2; x = c['m']['h']", "c.m.h=5", 5),
    ],
)
def test_a_value_is_replaced_wherever_it_stands(draft, code, given, expected):
    draft.with_script(f"{code}\nshown = repr(x)").write("one/en.md", "# One\n\n<%= shown %>")
    draft.build(set_values=[given.split("=", 1)])
    assert repr(expected) in words((draft.site / "en/one.html").read_text("utf-8"))
    assert draft.read("one/hw.py").startswith(code)


def test_a_chapter_sets_values_and_arguments(draft):
    code = "import sys\nconfig = {'lr': 1}\nx = f\"{config['lr']} {sys.argv[1:]}\""
    draft.with_script(code, 'args = ["--epochs", 3]\n[set]\nconfig.lr = 0.5')
    assert words(draft.shows("<%= x %>")) == "0.5 ['--epochs', '3']"


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_sees_the_value(draft, method):
    code = f"""
        import multiprocessing
        K = 2
        def times(n): return n * K
        if __name__ == "__main__":
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                x = pool.apply(times, [3])
    """
    assert words(draft.with_script(code, "[set]\nK = 10").shows("<%= x %>")) == "30"


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        ("[set]\nrate = 1", "chapter.toml:3: hw.py never assigns 'rate'"),
        ("[set]\nnothing = 1", "Choose from: K, config.lr, C.lr, epochs, seed."),
        ("[set]\nK = 'five'", "'K' is 5 in the script, and can't be five"),
        ("args = ['--epochs=2']\n[set]\nepochs = 1", "is in args too"),
        ("args = ['-e2']\n[set]\nepochs = 1", "is in args too"),
        ("args = ['-e', 2]\n[sliders]\nepochs = [1, 5]", "is in args too"),
        ("[set]\nseed = 1", "is in the call of parse_args too"),
        ("[set]\ntuned.lr = 1", "never assigns 'tuned.lr'"),
    ],
)
def test_a_bad_name_or_value_is_refused(draft, settings, error):
    code = """
        K = 5
        config = {'lr': 1}
        class C: lr = 1
        base, tuned = C(), C()
        parser = make(K)
        parser.add_argument('-e', '--epochs')
        parser.add_argument('--seed')
        parser.parse_args(['--seed', '2'])
    """
    assert error in draft.with_script(code, settings).error()


def test_an_assignment_that_may_overrule_a_value_is_pointed_out(draft):
    draft.with_script("N = 10\nif N:\n    N = 2", "[set]\nN = 5").write("one/en.md", "# One")
    assert "hw.py:3: 'N' gets another value here" in "".join(draft.notices())


@pytest.mark.parametrize(
    ("name", "advice"), [("tran.py", "Did you mean 'train.py'?"), ("a.csv", ".py or .ipynb")]
)
def test_a_bad_script_in_front_matter_is_located(tmp_path, name, advice):
    for file in ("train.py", "a.csv"):
        (tmp_path / file).touch()
    (tmp_path / "hw.md").write_text(f"---\ntitle: T\nscript: {name}\n---\n")
    error = fitbook("build", "hw.md", cwd=tmp_path).stderr
    assert ("hw.md:3: " in error, advice in error) == (True, True)


@pytest.mark.slow
def test_one_file_takes_parameters_and_variations_from_its_front_matter(tmp_path):
    (tmp_path / "sales.py").write_text(
        "import matplotlib.pyplot as plt\nREGION, SEED, config = 'North', 0, {'k': 1}\n"
        "x = SEED % 5 + config['k']\nplt.title(f'{REGION} {x}')"
    )
    (file := tmp_path / "sales.md").write_text(
        "---\nscript: sales.py\nset:\n  REGION: East\nreadouts: x\nsliders:\n  config.k: [1, 20]\n"
        "redraws:\n  count: 4\n  vary: SEED\n---\n# <%= REGION %>\n\n"
        "![](explorer:1)\n\nIn <%= redraws.count %> redraws."
    )
    for options, region in [([], "East"), (["--set", "REGION=South"], "South")]:
        fitbook("build", file, *options, check=True)
        page = file.with_suffix(".html").read_text("utf-8")
        assert (f"{region} 20" in page, "In 4 redraws" in words(page)) == (True, True)
    assert "Did you mean 'REGION'?" in fitbook("build", file, "--set", "REGON=South").stderr


def test_the_page_shows_the_code_as_it_ran(draft):
    draft.with_notebook("K = 5  # neighbours", "K * 2", settings="[set]\nK = 21")
    assert words(draft.text()) == "K = 21 # neighbours K * 2 42"
