"""A script runs as `python` would run it, and prose can cite what it leaves."""

import random
import subprocess
import sys

import numpy as np
import pytest
from support import snapshot, words

PYPLOT = "import matplotlib.pyplot as plt\n"


def test_a_script_prints_what_python_would(draft):
    draft.with_script("""
        import argparse, os, subprocess, sys
        from dataclasses import dataclass

        @dataclass
        class Point:
            x: int

        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument("--rate", default=0.5)
            print(parser.parse_args(), Point(1), "<b>中文</b>")
            print(os.path.basename(__file__), os.path.basename(os.getcwd()))
            subprocess.run([sys.executable, "-c", "print('child')"])
            return 3

        if __name__ == "__main__":
            main()
            sys.exit(0)
        print("never")
    """)
    folder = draft.root / "content/one"
    command = [sys.executable, "-u", "-X", "utf8", "hw.py"]
    expected = subprocess.check_output(command, cwd=folder, encoding="utf-8")
    assert words(draft.shows("![](output:all)")) == " ".join(expected.split())


@pytest.mark.parametrize(
    ("code", "cited", "shown"),
    [
        ("x = np.float32(0.25)", "x", "0.250"),
        ("x = np.bool_(True)", "x", "True"),
        ("x = {True: 3, (1, 2): 4}", "x[True] + x[(1, 2)]", "7"),
        ("x = 1 - 2j", "x", "1−2i"),
        ("x = pd.Timestamp('2026-03-01')", "x", "2026-03-01"),
        ("x = np.arange(6).reshape(2, 3)", "[x[1, 2], x[1][0], x.shape[1]]", "5, 3 and 3"),
        ("x = np.array([1.0, 3.0])", "[x.mean(), x.std()]", "2 and 1"),
        ("x = pd.Series([1.0, 3.0, None])", "x.std()", "1.41"),
        ("x = pd.DataFrame({'a': [1, 2]}, index=['p', 'q'])", "[x.a.q, x.shape[0]]", "2 and 2"),
        ("x = pl.DataFrame({'a': [1.5, 2.5]})", "x.a[-1]", "2.50"),
        ("x = np.zeros((500, 500))", "[x | length, x.size, x.max()]", "500, 250,000 and 0"),
        ("import argparse; x = argparse.Namespace(rate=0.5)", "x.rate", "0.500"),
        (
            "x = pd.Series([5, 7], index=[1, 0])",
            "[x[0], x.iloc[0], x | max, sum(x)]",
            "7, 5, 7 and 12",
        ),
        ("x = pd.DataFrame({'a': [5, 7, 9]})[1:]", "[len(x), x.iloc[0].a, x.a[1]]", "2, 7 and 7"),
        ("x = pd.Series([1, 3]).describe()", 'x["mean"]', "2"),
        (
            "import statsmodels.api as sm; x = sm.OLS([2, 4], [1, 2]).fit()",
            "x.params[0] | fixed(1)",
            "2.0",
        ),
        ("seed, params = 7, {'k': 1}", "seed + params.k", "8"),
    ],
)
def test_any_top_level_variable_can_be_cited(draft, code, cited, shown):
    polars = "import polars as pl\n" * ("pl." in code)
    draft.with_script(f"import numpy as np, pandas as pd\n{polars}{code}")
    assert words(draft.shows(f"<%= {cited} %>")) == shown


def test_a_wrong_name_lists_the_right_ones(draft):
    draft.with_script(
        f"{PYPLOT}accuracy, rows = 1, [{{'a': 1}}]\nplt.plot([1])\nplt.savefig('roc')"
    )
    assert "Did you mean 'accuracy'?" in draft.error("<%= acuracy %>")
    assert "Choose from: 1, roc." in draft.error("![](figure:loss)")
    assert "Choose from: rows." in draft.error("![](table:scores)")
    assert "Choose from: 1." in draft.error("![](cell:7)")


@pytest.mark.parametrize(
    ("cited", "advice"),
    [
        ("summary.mean", 'Write ["mean"]'),
        ("twice.a", "Several rows have the label 'a'"),
        ("twice[0]", ".iloc[0]"),
        ("matrix[:, 1]", "en.md:3: Prose can't slice"),
        ("matrix.sum(0)", "a variable of its own"),
        ("matrix[1].mean()", "a variable of its own"),
    ],
)
def test_a_citation_that_could_mislead_is_refused(draft, cited, advice):
    draft.with_script("""
        import numpy as np, pandas as pd
        twice, matrix = pd.Series([1, 2], index=["a", "a"]), np.eye(2)
        summary = twice.describe()
    """)
    assert advice in draft.error(f"<%= {cited} %>")


def test_a_value_too_large_to_keep_says_what_to_do(draft):
    draft.with_script("x = list(range(10**6))")
    assert "a large list" in draft.error("<%= x[5] %>")


def test_only_what_a_page_cites_or_shows_is_published(draft):
    draft.with_script("""
        import pandas as pd
        KEY = "s3cret"
        config = {"rate": 0.5, "token": "s3cret"}
        people = pd.DataFrame({"name": ["s3cret"], "mark": [9]})
        scores = pd.DataFrame({"model": ["tree"], "score": [0.5]})
        accuracy, unused = 0.75, 4242
    """)
    cited = "<%= accuracy %> <%= config.rate %> <%= people.shape[0] %> <%= KEY | length %>"
    draft.shows(f"{cited}\n\n![](table:scores)")
    assert draft.results() == {
        "accuracy": 0.75,
        "config.rate": 0.5,
        "people.shape[0]": 1,
        "scores": {"columns": ["model", "score"], "rows": [["tree", 0.5]]},
    }
    assert not [name for name, data in snapshot(draft.site).items() if b"s3cret" in data]


def test_another_chapters_variable_can_be_cited(draft):
    draft.with_script("accuracy = 0.75").write("en.md", '# Home\n\n<%= chapters["one"].accuracy %>')
    assert draft.results() == {"accuracy": 0.75}


@pytest.mark.parametrize(
    ("value", "rows"),
    [
        ("pd.DataFrame({'a': [0.5, 0.125], 'b': ['x', None]})", "a b 0.500 x 0.125 —"),
        ("pd.DataFrame({'a': [1234.56789012, 1.0]})", "a 1234.568 1.000"),
        ("pd.DataFrame({'a': [0.9999912, 0.5123456]})", "a 0.99999 0.51235"),
        ("pd.Series({'p': 1, 'q': 2}, name='n')", "n p 1 q 2"),
        ("pd.DataFrame({'g': ['p'], 'v': [2]}).groupby('g').agg(['min'])", "v g min p 2"),
        ("__import__('polars').DataFrame({'a': [1], 'ok': [True]})", "a ok 1 True"),
        ("np.array([[1, 2], [3, 4]])", "0 1 0 1 2 1 3 4"),
        ("[{'a': 1}, {'a': 2, 'b': '<i>'}]", "a b 1 — 2 <i>"),
        ("{'a': [1, 2], 'b': [3, 4]}", "a b 1 3 2 4"),
    ],
)
def test_frames_arrays_and_records_are_tables(draft, value, rows):
    draft.with_script(f"import numpy as np, pandas as pd\nx = {value}")
    assert words(draft.shows("![](table:x)")) == f"{rows} Table 1.1 CSV"


@pytest.mark.parametrize(("settings", "lines"), [("", 22), ("publish = true", 1001)])
def test_a_long_table_is_cut_and_so_is_its_csv_unless_published(draft, settings, lines):
    draft.with_script("x = [{'n': n} for n in range(1000)]", settings)
    assert "20 of 1,000 rows." in draft.shows("![](table:x)")
    assert len((draft.site / "en/one/x.csv").read_text("utf-8").splitlines()) == lines


def test_each_figure_is_taken_once_in_order_and_by_its_names(draft):
    draft.with_script(f"""
        import matplotlib; matplotlib.use("TkAgg")
        {PYPLOT}
        plt.title("first"); plt.savefig("a.png"); plt.savefig("a.pdf"); plt.show()
        for name in ("second", "third"):
            plt.title(name); plt.savefig(f"{{name}}.png"); plt.clf()
        plt.title("dropped"); plt.close()
        plt.figure("last"); plt.title("fourth")
    """)
    titles = ["first", "second", "third", "fourth"]

    def titles_in(prose):
        return [word for word in words(draft.shows(prose)).split() if word in [*titles, "dropped"]]

    assert titles_in("![](figure:*)") == titles_in("![](figure:1+2+3+4)") == titles
    assert titles_in("![](figure:a+second+third+last)") == titles


def test_a_figure_saved_again_or_tidied_after_saving_is_one_figure(draft):
    draft.with_script(f"""
        {PYPLOT}
        from matplotlib.backends.backend_pdf import PdfPages
        for epoch in "abc":
            plt.clf(); plt.title(f"epoch-{{epoch}}"); plt.savefig("loss.png")
        plt.tight_layout(); plt.show()
        with PdfPages("all.pdf") as pages:
            plt.title("epoch-d"); pages.savefig(); plt.close()
    """)
    shown = words(draft.shows("![](cell:1)").partition("</pre>")[2]).split()
    assert [word for word in shown if word.startswith("epoch")] == ["epoch-c", "epoch-d"]


def test_a_figure_that_changes_after_it_is_saved_is_two(draft):
    draft.with_script(
        f"{PYPLOT}plt.title('old'); plt.savefig('a.png'); plt.title('new'); plt.show()"
    )
    assert "old" in words(draft.shows("![](a.png)")).split()
    assert "new" in words(draft.shows("![](figure:2)")).split()


def test_a_figure_that_python_would_leave_open_stays_open(draft):
    draft.with_script(
        f"{PYPLOT}plt.ion(); plt.title('data'); plt.show(); plt.xlabel('fit'); plt.show()"
    )
    shown = words(draft.shows("![](figure:*)")).split()
    assert (shown.count("data"), shown.count("fit")) == (1, 1)


@pytest.mark.parametrize(
    ("marker", "labels"), [("# In[1]:", ["a", "b", ""]), ("# %%", ["", "ab", ""])]
)
def test_an_export_ends_its_figures_with_each_cell(draft, marker, labels):
    cells = [PYPLOT, "plt.title('a')", "plt.xlabel('b')", "pass"]
    draft.with_script("".join(f"\n{marker}\n{cell}\n" for cell in cells))
    shown = [words(draft.shows(f"![](output:{n})")).split() for n in (2, 3, 4)]
    assert ["".join(sorted({"a", "b"} & {*cell})) for cell in shown] == labels


def test_a_scripts_strings_encoding_and_own_stdout_are_left_alone(draft):
    code = (
        '# coding: big5\nimport sys\ns = """\n>>> 甲"""\nclass Log: write = len\nsys.stdout = Log()'
    )
    (draft.with_script("").root / "content/one/hw.py").write_bytes(code.encode("big5"))
    assert words(draft.shows("<%= s %>")) == ">>> 甲"


def test_a_picture_that_the_script_saves_is_this_builds_figure(draft):
    draft.with_script(f"{PYPLOT}plt.title('Fresh'); plt.savefig('roc.png')")
    assert "Fresh" in words(draft.shows("![A curve.](./roc.png)"))


def test_a_file_that_the_script_writes_can_be_shown_by_the_first_build(draft):
    draft.with_script("from PIL import Image\nImage.new('L', (4, 4)).save('dot.png')")
    assert "files/one/dot.png" in draft.shows("![A dot.](dot.png)")


def test_downloads_keep_apart_on_a_disk_that_ignores_case(draft):
    draft.with_script("x, X = [{'a': 1}], [{'a': 2}]").shows("![](table:x)\n\n![](table:X)")
    assert sorted(snapshot(draft.site / "en/one")) == ["X-2.csv", "x.csv"]


def test_plain_labels_are_translated_by_the_word_list_or_stay(draft):
    prose = "![](figure:1)\n\n![](table:rows)"
    code = f"{PYPLOT}plt.xlabel('epoch'); plt.ylabel('資料'); rows = [{{'model': 'tree'}}]"
    draft.in_chinese_too(prose, prose).with_script(code)
    draft.write("one/zh-Hant.toml", 'epoch = "訓練週期"\nmodel = "模型"')
    draft.write("one/en.toml", '"資料" = "data"')
    assert {"epoch", "data", "model"} <= {*words(draft.text()).split()}
    assert {"訓練週期", "資料", "模型", "tree"} <= {*words(draft.text("zh-Hant")).split()}
    assert {"训练周期", "資料"} <= {*words(draft.text("zh-Hans")).split()}


def test_the_global_generators_follow_the_seed_whatever_another_chapter_did(draft):
    draws = "import random, numpy as np\ndraws = [random.random(), np.random.rand()]"
    draft.with_script("import numpy as np\nnp.random.seed(99)", slug="before").with_script(draws)
    draft.write("before/en.md", "# Before")
    draft.edit("report.toml", '["one"]', '["before", "one"]\nseed = 5')
    draft.shows("<%= draws %>")
    expected = [random.Random(5).random(), np.random.RandomState(5).rand()]
    assert draft.results()["draws"] == expected


def test_each_chapter_gets_its_own_helpers(draft):
    draft.edit("report.toml", '["one"]', '["one", "two"]')
    for slug in ("one", "two"):
        draft.with_script("from utils.model import NAME", slug=slug)
        draft.write(f"{slug}/utils/model.py", f"NAME = {slug!r}")
        draft.write(f"{slug}/en.md", "# Title\n\n<%= NAME %>")
    assert [draft.results(slug)["NAME"] for slug in ("one", "two")] == ["one", "two"]


@pytest.mark.parametrize("name", ["generator", "statistics", "traitlets"])
def test_a_helper_wins_over_a_module_that_fitbook_has_loaded(draft, name):
    draft.with_script(f"from {name} import MINE\n{PYPLOT * (name == 'generator')}x = [[MINE]]")
    draft.write(f"one/{name}.py", "MINE = 42")
    assert words(draft.shows("<%= MINE %>")) == "42"


def test_joblib_can_run_the_authors_own_function(draft):
    draft.with_script("""
        from joblib import Parallel, delayed
        def square(n): return n * n
        squares = Parallel(n_jobs=2)(delayed(square)(n) for n in range(3))
    """)
    assert words(draft.shows("<%= squares %>")) == "0, 1 and 4"


def test_a_file_left_open_is_written_in_full(draft):
    draft.with_script(
        "import csv\nout = csv.writer(open('out.csv', 'w'))\nout.writerow([1])"
    ).build()
    assert (draft.root / "content/one/out.csv").read_text("utf-8").strip() == "1"


def test_code_that_sets_its_threads_does_so_before_numpy_loads(draft):
    code = "import os, sys\nos.environ['OMP_NUM_THREADS'] = '1'\nearly = 'numpy' in sys.modules"
    assert words(draft.with_script(f"{code}\nimport numpy").shows("<%= early %>")) == "False"


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("# %%\na = 1\n\n# %%\n\n\n1 / 0", "one/hw.py:7: ZeroDivisionError"),
        ("open('ran', 'w')\n# %%\nprint(", "one/hw.py:3: SyntaxError"),
        ("import helper\nhelper.fail()", "one/helper.py:2: KeyError"),
        ("name = input('Name? ')", "one/hw.py:1: EOFError: nobody can type"),
        ("import sys; sys.exit('no data')", "one/hw.py:1: SystemExit: no data"),
        (
            "import sys\nsys.argv[1]",
            "hw.py:2: IndexError: list index out of range. The script gets no",
        ),
        ("import sys; print('usage: hw.py FILE'); sys.exit(1)", "usage: hw.py FILE"),
        (f"{PYPLOT}plt.ginput(1, timeout=0)", "hw.py:2: EOFError"),
        ("open('train.csv')", "runs in its own folder"),
        ("import skimage", "-m pip install scikit-image"),
        ("from google.colab import drive", "--saved"),
        ("import os; os._exit(0)", "one/hw.py: The process that ran 'hw.py' died"),
        ("import ctypes; ctypes.string_at(0)", "one/hw.py"),
    ],
)
def test_a_failure_names_the_place_and_the_fix(draft, code, error):
    draft.with_script(code).write("one/helper.py", "def fail():\n    {}[0]")
    assert error in draft.error()
    assert not (draft.root / "content/one/ran").exists()
    assert not draft.site.exists()
