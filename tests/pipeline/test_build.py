"""A cached build is never stale, and a failed one does no harm."""

import os
import random
import shutil
import subprocess
import sys
import time

import pytest
from support import COMMAND, ROOT, Draft, fitbook, markdown, notebook, snapshot

from generator.project.cache import Cache

PROSE = "Total <%= total %>, draft 0. [](index.html)\n\n![A line.](figure:line)\n\n![](table:sum)"
SCRIPT = """
import glob
from helper import EXTRA
SEED = 0
found = sum(int(open(name).read()[2]) for name in glob.glob("../../data/*.txt"))
score = found + EXTRA + SEED % 97 + 1 * 0
open("log.txt", "w").write(str(score))
"""
SCRIPT_PROSE = "<%= score %> <%= redraws.score.mean %> [The log](log.txt)"
NOTEBOOK_CELL = "print(n, open('../../data/a.txt').read())"


@pytest.fixture
def report(draft):
    draft.in_chinese_too(PROSE, PROSE.replace("Total", "變異數")).with_experiment("scale = 1")
    draft.write("en.md", '# Home\n\n<%= chapters["one"].total %>\n\n![A.](figure:one/line)')
    draft.write("zh-Hant.md", '# 首頁\n\n<%= chapters["one"].total %>\n\n![甲。](figure:one/line)')
    draft.edit("report.toml", '["one"]', '["one", "two", "three"]')
    for code in ("en", "zh-Hant"):
        every_total = "<% for slug in chapters %><%= chapters[slug].total | default %><% endfor %>"
        draft.write(f"two/{code}.md", f"# Two\n\n{every_total}")
        draft.write(f"three/{code}.md", "# Three\n\n[](one.html)")
    return draft


def add_scripts(draft):
    draft.edit("report.toml", '"three"', '"three", "script", "notebook"')
    draft.with_script(SCRIPT, '[redraws]\ncount = 2\nvary = "SEED"', slug="script")
    draft.write("script/helper.py", "EXTRA = 1")
    draft.write("../data/a.txt", "= 1")
    draft.write("notebook/hw.ipynb", notebook(markdown("# Note 1"), "n = 1", NOTEBOOK_CELL))
    draft.write("notebook/chapter.toml", 'script = "hw.ipynb"')
    draft.write("notebook/zh-Hant.md", "# 筆記\n\n![](cell:1)\n\n![](cell:2)")
    for code in ("en", "zh-Hant"):
        draft.write(f"script/{code}.md", f"# Script\n\n{SCRIPT_PROSE}")


def cold_build(report, folder):
    shutil.copytree(report.root, folder, ignore=shutil.ignore_patterns("site", ".cache"))
    copy = Draft(folder)
    copy.build()
    return snapshot(copy.site)


def edits(report, n):
    """Every kind of edit, each using the digit n."""

    def change(name, marker):
        """Replace the digit after the marker. The file keeps its size and its time."""
        file = report.root / "content" / name
        before, (head, _, tail) = file.stat(), file.read_text("utf-8").partition(marker)
        file.write_text(f"{head}{marker}{n}{tail[1:]}", "utf-8")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def override(name, old):
        packaged = (ROOT / "templates" / name).read_text("utf-8")
        assert old in packaged
        report.write(f"../templates/{name}", packaged.replace(old, f"{old}{n}"))

    return [
        lambda: change("one/en.md", "draft "),
        lambda: change("one/zh-Hant.md", "draft "),
        lambda: change("one/chapter.toml", "scale = "),
        lambda: change("one/values.txt", " "),
        lambda: change("one/experiment.py", "seed + "),
        lambda: change("script/hw.py", "1 * "),
        lambda: change("script/helper.py", "= "),
        lambda: change("script/chapter.toml", "count = "),
        lambda: change("../data/a.txt", "= "),
        lambda: report.write(f"../data/{n}.txt", f"= {n}"),
        lambda: change("notebook/hw.ipynb", "n = "),
        lambda: change("notebook/hw.ipynb", "Note "),
        lambda: (report.root / "content/script/log.txt").unlink(),
        lambda: report.edit("en.md", "# Home", f"# Home {n}"),
        lambda: report.edit("one/en.md", "# One", f"# One {n}"),
        lambda: report.edit("report.toml", "Test", f"Test {n}"),
        lambda: report.write("glossary.toml", f'[terms]\nvariance = ["變異數", "方差{n}"]'),
        lambda: report.write("one/zh-Hant.toml", f'"Figure {{}}" = "圖{n} {{}}"'),
        lambda: override("exhibits.html", "<tbody>"),
        lambda: override("chapter.html", "</header>"),
        lambda: override("words/zh-Hant/interface.toml", '= "表'),
        lambda: shutil.rmtree(report.root / "templates", ignore_errors=True),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_random_edits_the_cached_build_equals_a_cold_one(report, tmp_path, seed):
    rng = random.Random(seed)
    add_scripts(report)
    report.build()
    kinds = random.Random(0).sample(range(count := len(edits(report, 0))), count)
    for step, kind in enumerate(kinds[seed::3] + rng.choices(kinds, k=4)):  # each kind comes up
        edits(report, rng.randint(2, 9))[kind]()
        report.build()
        assert snapshot(report.site) == cold_build(report, tmp_path / str(step))


def test_a_template_that_reads_another_chapter_is_never_stale(report):
    report.write("../templates/search.html", "{{ site.outputs.one.values.total }}")
    report.write("../templates/reproduce.html", "{{ articles.two.summary }}")
    report.build()
    report.write("one/values.txt", "10 20")
    report.build()
    assert (report.site / "en/search.html").read_text("utf-8") == "30.0"
    assert (report.site / "en/reproduce.html").read_text("utf-8") == "30"


def test_a_data_file_outside_the_report_is_an_input(draft, tmp_path):
    draft.write("one/chapter.toml", 'experiment = "polynomial"\n[data]\nfile = "../../../a.csv"')
    file, shown = tmp_path / "a.csv", []
    for last in (1, 2):
        file.write_text(
            "x,y\n" + "".join(f"{x},{x % 3}\n" for x in range(20)) + f"20,{last}\n", "utf-8"
        )
        os.utime(file, (0, 0))
        shown.append(draft.shows("<%= fits[0].train_mse | digits(9) %>"))
    assert shown[0] != shown[1]


def test_an_edit_to_fitbook_itself_reruns_the_experiments(draft, tmp_path):
    for folder in ("generator", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    draft.with_experiment().write("one/en.md", "# One\n\n![A line.](figure:line)")
    fitbook("build", draft.root, cwd=tmp_path, check=True)
    style = tmp_path / "generator/worker/svg/palette.py"
    style.write_text(style.read_text("utf-8").replace("#8436b8", "#123456"), "utf-8")
    fitbook("build", draft.root, cwd=tmp_path, check=True)
    assert "#123456" in (draft.site / "en/one.html").read_text("utf-8")


def test_an_edit_during_a_build_does_not_poison_the_cache(report, tmp_path):
    racing = "    if (file := params.file.parents[3] / 'race').exists():\n"
    racing += "        file.unlink(), params.file.write_text('7 8 9')\n    values = "
    report.edit("one/experiment.py", "    values = ", racing)
    (tmp_path / "race").touch()
    assert "Total 24" in report.text()
    report.write("one/values.txt", "1 2 3")
    assert "Total 6" in report.text()


def test_a_second_build_does_nothing(report):
    assert report.build()
    times = {file: file.stat().st_mtime_ns for file in report.site.rglob("*")}
    assert not report.build()
    assert times == {file: file.stat().st_mtime_ns for file in report.site.rglob("*")}


def test_a_prose_edit_loads_no_numerical_library(report):
    fitbook("build", report.root, check=True)
    report.edit("one/en.md", "draft 0", "draft 1")
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "build", report.root]
    imports = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    assert "markdown" in imports
    assert "numpy" not in imports


def test_the_seed_can_be_overridden(report):
    report.build(seed=5)
    assert b'"seed":5' in (report.site / "results.json").read_bytes()
    assert "Total 11" in (report.site / "en/one.html").read_text("utf-8")


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b.replace(b"6", b"7")]
)
def test_a_damaged_cache_is_an_empty_one(report, damage):
    report.build()
    good = snapshot(report.site)
    for file in (report.root / ".cache/fitbook").glob("*/*"):
        file.write_bytes(damage(file.read_bytes()))
    shutil.rmtree(report.site)
    report.build()
    assert snapshot(report.site) == good


def test_a_damaged_site_is_repaired(report):
    report.build()
    good = snapshot(report.site)
    (report.site / "en/one.html").write_text("damaged")
    (report.site / "results.json").unlink()
    report.build()
    assert snapshot(report.site) == good


def test_the_cache_keeps_only_the_latest_of_what_it_did_not_use(tmp_path):
    for age, key in enumerate(["oldest", "old", "new"]):
        cache = Cache(tmp_path / "cache")
        cache.write(key, bytes(1000))
        os.utime(tmp_path / "cache" / key, (age, age))
        cache.prune(spare_bytes=1500)
    assert sorted(snapshot(tmp_path / "cache")) == ["new", "old"]


def test_a_failed_build_leaves_the_site_whole(report):
    report.build()
    good = snapshot(report.site)
    report.edit("one/values.txt", "1", "9")
    report.edit("one/zh-Hant.md", "index.html", "nowhere.html")
    assert "Broken link" in report.error()
    assert snapshot(report.site) == good


def test_a_build_killed_half_way_harms_nothing(report, tmp_path):
    report.build()
    good, flag = snapshot(report.site), tmp_path / "drawing"
    stall = f"    if not (flag := Path({str(flag)!r})).exists():\n"
    stall += "        flag.touch(), __import__('time').sleep(60)\n    axes = "
    report.edit("one/experiment.py", "    axes = ", stall)
    report.edit("one/values.txt", "1", "9")
    with subprocess.Popen([*COMMAND, "build", report.root], stderr=subprocess.PIPE) as process:
        while not flag.exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
        process.communicate(timeout=30)  # the pipe closes only when the workers are gone too
    assert snapshot(report.site) == good
    report.build()
    assert snapshot(report.site) == cold_build(report, tmp_path / "cold")


def test_two_builds_at_once_give_one_whole_site(report, tmp_path):
    builds = [subprocess.Popen([*COMMAND, "build", report.root, "--seed", n]) for n in "12"]
    assert [process.wait() for process in builds] == [0, 0]
    together, alone = snapshot(report.site), []
    for seed in (1, 2):
        shutil.rmtree(report.site)
        fitbook("build", report.root, "--seed", seed, check=True)
        alone.append(snapshot(report.site))
    assert together in alone


def test_only_our_own_stale_files_are_removed(report):
    report.build()
    theirs = ["CNAME", ".git/HEAD", "zh-Hans/notes.txt"]
    for name in theirs:
        (report.site / name).parent.mkdir(exist_ok=True)
        (report.site / name).write_text("theirs")
    shutil.rmtree(report.root / ".cache")
    report.edit("report.toml", ', "zh-Hans"', "")
    report.build()
    left = snapshot(report.site)
    assert all(left[name] == b"theirs" for name in theirs)
    assert [name for name in left if "zh-Hans" in name] == ["zh-Hans/notes.txt"]


def test_someone_elses_page_is_not_replaced(draft):
    draft.site.mkdir()
    (draft.site / "index.html").write_text("mine")
    assert draft.error().startswith("site/index.html: fitbook did not write this file")
    assert snapshot(draft.site) == {"index.html": b"mine"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no make")
def test_make_site_builds_though_the_folder_exists():
    assert (ROOT / "site").is_dir()
    planned = subprocess.run(
        ["make", "-n", "site"], cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    assert "fitbook build" in planned.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_progress_shows_on_a_terminal_alone(report):
    reader, terminal = os.openpty()
    subprocess.run([*COMMAND, "build", report.root], stderr=terminal, check=True)
    assert b"Running one" in os.read(reader, 4096)
    os.close(reader), os.close(terminal)
    assert fitbook("build", report.root, "--seed", 1).stderr == ""
