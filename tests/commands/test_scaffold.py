import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import ROOT, Draft, snapshot

from generator.commands.cli import fitbook

TABLE = "year,sales\n" + "".join(f"{2000 + n},{n * n + n % 3}\n" for n in range(30))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("table.csv").write_text(TABLE, "utf-8")


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(fitbook, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


@pytest.mark.parametrize("languages", [["en"], ["zh-Hans"], ["zh-Hant", "en", "zh-Hans"]])
@pytest.mark.slow
def test_a_new_report_builds_with_each_kind_of_chapter(languages):
    rows = [f"{'abc'[n % 3]},{n % 3 + n % 7 / 5},{n % 11}" for n in range(60)]
    Path("kinds.csv").write_text("\n".join(["kind,u,v", *rows]), "utf-8")
    run("init", ".", *(f"--language={code}" for code in languages))
    run("add", "next")
    run("add", "sales", "--data", "table.csv")
    run("add", "kinds", "--data", "kinds.csv", "--class", "kind", "--feature=u", "--feature=v")
    run("build")
    results = json.loads(Path("site/results.json").read_bytes())["chapters"]
    assert list(results) == ["next", "sales", "kinds"]
    assert results["sales"]["fits"] == json.loads(run("fit", "table.csv", "--json"))["fits"]
    assert all(Path("site", code, "sales.html").is_file() for code in languages)


def test_nothing_is_overwritten_and_a_refusal_leaves_nothing(tmp_path):
    run("init", ".")
    before = snapshot(tmp_path)
    assert "exists" in run("init", ".", exit_code=1)
    assert "exists" in run("add", "example", exit_code=1)
    assert "'year', 'sales'" in run("add", "a", "--data", "table.csv", "--x", "no", exit_code=1)
    assert "--data" in run("add", "a", "--x", "year", exit_code=2)
    for slug in ("../out", "/tmp/out", "a/b", "..", "index", ""):
        run("add", slug, exit_code=1)
    assert "content" in run("run", "example", "--out", "content/example", exit_code=1)
    shutil.rmtree(tmp_path / ".cache")
    assert snapshot(tmp_path) == before
    assert [path.name for path in Path("content").glob("*/")] == ["example"]


def test_add_keeps_comments_and_odd_names_stay_text():
    column = 'a "b" \\ <%= 1 %> $x$'
    Path("en.md").write_text(TABLE.replace("sales", '"' + column.replace('"', '""') + '"'), "utf-8")
    run("init", ".")
    run("add", "odd", "--data", "en.md", "--x", "year", "--y", column)
    assert "# any of" in Path("content/report.toml").read_text("utf-8")
    assert tomllib.loads(Path("content/odd/chapter.toml").read_text("utf-8"))["data"]["y"] == column
    run("build")
    assert "&lt;%= 1 %&gt; $x$" in Path("site/en/odd.html").read_text("utf-8")


def private_table():
    """Every value of `v` is unlike any other number, so it can be searched for."""
    towns = ["NA" if n == 5 else "pq"[n % 5 < 2] for n in range(60)]
    rows = [
        f"A{n + 1000};Name{n};{n % 7};{(-1) ** n};{town};{n % 2 + n * n % 17 / 7.3!r}"
        for n, town in enumerate(towns)
    ]
    Path("people.csv").write_text("\n".join(["ID;name;u;kind;town;v", *rows]), "utf-8")
    return [row.rpartition(";")[2] for row in rows[2:5]]


@pytest.mark.parametrize(
    "options",
    [["--class", "4"], ["--y", "v"], ["--y", "v", "--x", "town"], ["--x", "u", "--y", "v"]],
    ids=" ".join,
)
def test_a_chapter_keeps_only_its_columns_and_publishes_no_rows(options):
    values = private_table()
    run("init", ".")
    assert "Read " in run("add", "mine", "--data", "people.csv", *options)
    copy = Path("content/mine/people.csv").read_text("utf-8")
    assert "A100" not in copy and "Name" not in copy
    assert all(value in copy for value in values)

    run("build")
    chapter = json.loads(Path("site/results.json").read_bytes())["chapters"]["mine"]
    fitted = json.loads(run("fit", "people.csv", *options, "--json"))
    for key in ("left_out", "scores" if "--class" in options else "fits"):
        assert chapter[key] == fitted[key]
    if "--class" in options:
        site = b"".join(snapshot(Path("site")).values())
        assert not any(value[:9].encode() in site for value in values)


def test_published_rows_keep_their_labels_and_names_are_translated():
    private_table()
    run("init", ".", "--language=en", "--language=zh-Hant")
    run("add", "mine", "--data", "people.csv", "--class", "4", "--ignore", "u")
    draft = Draft(Path.cwd())
    draft.edit("mine/chapter.toml", "# publish", "publish")
    draft.write("mine/zh-Hant.toml", 'kind = "種類"\ntown = "城鎮"\nq = "乙地"\nv = "速度"')
    run("build")
    rows = next(Path("site").rglob("*train.csv")).read_text("utf-8").splitlines()
    assert {row.rpartition(",")[2] for row in rows} == {"kind", "-1", "1"}
    assert "Predicting kind" in Path("site/en/mine.html").read_text("utf-8")
    page = Path("site/zh-Hant/mine.html").read_text("utf-8")
    assert all(words in page for words in ["預測「種類」", "以速度和城鎮", "城鎮 = 乙地"])
    assert "town" not in re.sub(r"<[^>]*>", "", page)


def test_options_that_exclude_each_other():
    assert "--script" in run("add", "a", "--saved", exit_code=2)
    assert "not both" in run("add", "a", "--script=table.csv", "--data=table.csv", exit_code=2)


def install(name, source):
    """A new environment that holds fitbook from this source. Only its libraries are borrowed."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", name], check=True)
    pip = [sys.executable, "-m", "pip", "--python", name, "install", "--no-deps"]
    subprocess.run([*pip, "--quiet", "--no-index", source], check=True)
    paths = sysconfig.get_paths("venv", vars={"base": Path(name).absolute()})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    return str(Path(paths["scripts"], "fitbook"))


@pytest.mark.slow
def test_a_wheel_works_outside_the_checkout_and_so_does_the_copy_for_pages():
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()],
        cwd=ROOT,
        check=True,
    )
    installed = install("first", next(Path().glob("*.whl")))
    subprocess.run([installed, "init", "report"], check=True)
    subprocess.run([installed, "add", "sales", "--data", "../table.csv"], cwd="report", check=True)
    subprocess.run([installed, "build"], cwd="report", check=True)
    site = snapshot(Path("report/site"))
    assert "en/sales.html" in site

    wheel, *pins = Path("report/vendor/requirements.txt").read_text("utf-8").split()
    assert {"jinja2", "mmdr"} <= {pin.partition("==")[0] for pin in pins}
    shutil.rmtree("report/site")
    subprocess.run([install("second", f"report/{wheel}"), "build", "report"], check=True)
    assert snapshot(Path("report/site")) == site
