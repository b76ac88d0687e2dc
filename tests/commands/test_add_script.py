import json
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import markdown, notebook, snapshot

from generator.commands.cli import fitbook


@pytest.fixture(autouse=True)
def report(tmp_path, monkeypatch):
    (tmp_path / "report").mkdir()
    monkeypatch.chdir(tmp_path / "report")
    run("init", ".", "--language=en", "--language=zh-Hant")


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(fitbook, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def homework(files):
    for name, text in files.items():
        file = Path("../course/hw3", name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return f"../course/hw3/{next(iter(files))}"


def test_the_chapter_stands_alone_and_its_environment_is_recorded():
    code = "import pandas as pd\nfrom lib.tools import twice\n"
    code += "if False: open('grades.csv')\ntwice(int(pd.read_csv('data/train.csv').n.sum()))"
    text = "# Homework 3\n\n![A sketch.](<my sketch.svg>) [@key]"
    file = homework(
        {
            "hw3.ipynb": notebook(markdown(text), code),
            "my sketch.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
            "refs.bib": "@book{key, title={A Book}, author={An Author}, year=2000, publisher={P}}",
            "lib/tools.py": "def twice(n): return 2 * n",
            "data/train.csv": "n\n20\n1\n",
            "data/unused.csv": "",
            "grades.csv": "",
        }
    )
    said = run("add", "hw3", "--script", file)
    copied = ["data/train.csv", "hw3.ipynb", "lib/tools.py", "my sketch.svg", "refs.bib"]
    assert sorted(snapshot(Path("content/hw3"))) == sorted([*copied, "chapter.toml", "zh-Hant.md"])
    assert all(name in said for name in copied)
    pins = Path("environment/requirements.txt").read_text("utf-8").splitlines()
    assert {f"{name}=={version(name)}" for name in ("pandas", "numpy", "ipython")} <= {*pins}
    assert not any(pin.startswith(("lib", "tools", "jinja")) for pin in pins)
    assert sys.version.startswith(Path("environment/python-version.txt").read_text("utf-8").strip())

    shutil.rmtree("../course")
    run("build")
    cached = snapshot(Path("site"))
    assert b"<samp>42</samp>" in cached["zh-Hant/hw3.html"]
    run("build", "--fresh")
    assert snapshot(Path("site")) == cached


def test_credentials_and_outside_files_are_left_with_the_fix():
    names = ["kaggle.json", ".env", "secrets/gcp.json", "../data/a.csv", "tokenizer.json"]
    code = "".join(f"open({name!r}).read()\n" for name in names)
    code += "import os; [os.path.isfile(name) for name in os.listdir()]"
    names.append("diary.txt")
    said = run("add", "hw3", "--script", homework({"hw3.py": code} | dict.fromkeys(names, "x")))
    assert {*snapshot(Path("content/hw3"))} & {*names} == {"tokenizer.json"}
    assert said.count("may be private") == 3
    assert f"Copy it to {Path('content/data/a.csv')}" in said


def test_a_folder_that_the_code_writes_into_comes_too():
    file = homework({"hw3.py": "open('results/a.txt', 'w').write('1')", "results/old.txt": ""})
    assert "the run wrote" in run("add", "hw3", "--script", file)
    assert list(snapshot(Path("content/hw3/results"))) == ["a.txt"]
    run("build", "--fresh")


def test_code_that_walks_its_folder_brings_only_the_kind_of_file_that_it_reads():
    code = "import glob\n[open(name).read() for name in glob.glob('**/*.csv', recursive=True)]"
    files = dict.fromkeys(["data/a.csv", "data/grades.xlsx", "private/diary.txt"], "")
    run("add", "hw3", "--script", homework({"hw3.py": code} | files))
    assert {*snapshot(Path("content/hw3"))} & {*files} == {"data/a.csv"}


def test_what_a_native_reader_names_is_copied():
    code = "import polars as pl\npl.read_csv('parts/*.csv'), pl.read_csv(f'fold{1}.csv')"
    files = dict.fromkeys(["parts/1.csv", "fold1.csv", "private.csv"], "n\n1\n")
    run("add", "hw3", "--script", homework({"hw3.py": code} | files))
    assert {*snapshot(Path("content/hw3"))} & {*files} == {"parts/1.csv", "fold1.csv"}


def test_a_readme_that_shows_the_scripts_figure_is_its_prose():
    code = "import matplotlib.pyplot as plt\nplt.title('Fresh')\nplt.savefig('roc.png')"
    file = homework({"hw3.py": code, "README.md": "# Mine\n\n![A curve.](roc.png)"})
    run("add", "hw3", "--script", file)
    assert '# "Fresh" = ""' in Path("content/hw3/zh-Hant.toml").read_text("utf-8")
    run("build")
    assert "Fresh</text>" in Path("site/en/hw3.html").read_text(encoding="utf-8")


def test_a_failure_adds_nothing_but_saved_outputs_need_no_run():
    saved = {"output_type": "stream", "name": "stdout", "text": "trained"}
    file = homework({"hw3.ipynb": notebook({"source": "import no_such", "outputs": [saved]})})
    before = snapshot(Path("content"))
    assert "pip install no_such" in run("add", "hw3", "--script", file, exit_code=1)
    assert snapshot(Path("content")) == before
    run("add", "hw3", "--script", file, "--saved")
    run("build")
    assert "trained" in Path("site/en/hw3.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_run_prints_a_scripts_output_or_json_and_spares_the_users_files():
    code = "import matplotlib.pyplot as plt\nscore = 0.5\nprint('done')\nplt.plot([1])"
    run("add", "hw3", "--script", homework({"hw3.py": code}))
    assert json.loads(run("run", "hw3", "--json")) == {"score": 0.5}
    assert run("run", "hw3").startswith("done\n")
    assert Path("out/hw3/1.png").read_bytes().startswith(b"\x89PNG")
    Path("src").mkdir()
    Path("src/1.png").write_text("mine")
    assert "did not write this file" in run("run", "hw3", "--out", "src", exit_code=1)
    assert Path("src/1.png").read_text("utf-8") == "mine"


def test_the_starter_ignores_only_the_reports_own_site_and_out():
    assert {"/site/", "/out/"} <= {*Path(".gitignore").read_text("utf-8").split()}
    assert not {"site/", "out/"} & {*Path(".gitignore").read_text("utf-8").split()}


@pytest.mark.parametrize("edited", [None, "example/en.md", "example/notes.txt", "en.md"])
def test_the_first_chapter_replaces_the_sample_unless_that_is_in_use(edited):
    if edited:
        with Path("content", edited).open("a", encoding="utf-8") as file:
            file.write("\nSee [the sample](example.html).\n")
    run("add", "hw")
    assert Path("content/example").exists() == bool(edited)
    assert ('"example"' in Path("content/report.toml").read_text("utf-8")) == bool(edited)


def test_a_tagged_solution_stays_out_of_a_students_translation():
    book = json.loads(notebook(markdown("# Quiz"), markdown("It is forty-two."), "x = 1"))
    book["cells"][1]["metadata"]["tags"] = ["solution"]
    Path("../quiz.ipynb").write_text(json.dumps(book), "utf-8")
    run("add", "quiz", "--script", "../quiz.ipynb")
    run("build")
    assert "forty-two" in Path("site/zh-Hant/quiz.html").read_text("utf-8")
    run("build", "--no-answers")
    assert not [name for name, data in snapshot(Path("site")).items() if b"forty-two" in data]
