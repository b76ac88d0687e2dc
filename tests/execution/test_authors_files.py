"""Only the author's code writes the author's files, and the cache leaks nothing."""

import os
import pickle
import random
import shutil
import subprocess
import sys

import pytest
from support import SESSION, fitbook, notebook, snapshot, words

from generator.errors import ReportError
from generator.pipeline.build import build
from generator.project import workspace
from generator.project.inputs import Inputs


def build_file(file, text=None, **options):
    if text is not None:
        file.write_text(text, "utf-8")
    build(Inputs(file), SESSION, **options)
    return file.with_suffix(".html").read_text("utf-8")


def test_a_log_loses_no_line(draft):
    def run(rate):
        draft.with_script(f"open('results.csv', 'a').write('{rate} ')").build()

    run(0.1), run(0.2)
    draft.write("one/results.csv", draft.read("one/results.csv") + "mine ")
    run(0.2), run(0.3), run(0.1)
    assert draft.read("one/results.csv").split() == ["0.1", "0.2", "mine", "0.3", "0.1"]


def test_the_best_checkpoint_stays(draft):
    for score in (0.8, 0.95, 0.8):
        draft.with_script(f"""
            from pathlib import Path
            best = Path("best.pt")
            if not best.exists() or float(best.read_text()) < {score}:
                best.write_text("{score}")
        """).build()
    assert draft.read("one/best.pt") == "0.95"


@pytest.mark.parametrize("library", ["polars", "python_calamine"])
def test_notes_that_are_saved_during_a_run_are_left_alone(draft, library):
    notes = draft.write("one/notes.txt", "")
    # A process that can't be heard stands for the author's editor.
    save = f"import posix; posix.write(posix.open(bytes({list(bytes(notes))}), 1025), b'line ')"
    if sys.platform == "win32":
        save = f"open(bytes({list(bytes(notes))}), 'a').write('line ')"
    draft.with_script(
        f"import {library}, subprocess, sys\nsubprocess.run([sys.executable, '-I', '-c', {save!r}])"
    )
    for count, seed in enumerate([1, 2, 3, 2], start=1):
        draft.build(seed=seed)
        assert notes.read_text() == "line " * count


def test_two_files_that_write_one_output_each_write_it_again(tmp_path):
    for name in ("knn", "svm", "knn"):
        build_file(tmp_path / f"{name}.py", f"open('submission.csv', 'w').write('{name}')")
        assert (tmp_path / "submission.csv").read_text() == name


@pytest.mark.parametrize("size", [1, 2 * 10**7])
def test_the_code_makes_a_deleted_output_again_and_an_edited_one_stays(draft, size):
    draft.with_script(f"import os\nopen('out', 'wb').write(os.urandom(9) + bytes({size}))").build()
    first = (out := draft.root / "content/one/out").read_bytes()
    out.unlink()
    draft.build()
    assert len(out.read_bytes()) == len(first)
    assert out.read_bytes() != first
    out.write_text("mine")
    draft.shows("New prose.")
    assert out.read_text() == "mine"


def test_a_failed_runs_file_does_not_pass_for_an_edit_by_hand(draft):
    draft.with_script("open('out', 'w').write('whole')").build()
    assert draft.with_script("open('out', 'w').write('half'); 1 / 0").error()
    draft.with_script("open('out', 'w').write('whole')").build()
    assert draft.read("one/out") == "whole"


def test_one_file_leaves_only_its_page_and_no_old_secret(tmp_path):
    (tmp_path / "key.txt").write_text("s3cret")
    (old := tmp_path / ".cache/fitbook/files/other.py/runs").mkdir(parents=True)
    (old / "entry").write_bytes(pickle.dumps("s3cret"))
    (tmp_path / "helper.py").write_text("")
    build_file(tmp_path / "hw.py", "import helper\nkey = open('key.txt').read()")
    assert {path.name for path in tmp_path.iterdir()} == {
        "key.txt",
        "helper.py",
        "hw.py",
        "hw.html",
    }
    assert [name for name, data in snapshot(tmp_path).items() if b"s3cret" in data] == ["key.txt"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_reports_cache_ignores_itself_in_git(draft):
    draft.with_script("key = 1").build()
    subprocess.run(["git", "init", "-q"], cwd=draft.root, check=True)
    assert b".cache" not in subprocess.check_output(["git", "add", "-An"], cwd=draft.root)


def test_the_users_cache_has_a_limit_and_a_command_that_clears_it(tmp_path, monkeypatch):
    monkeypatch.setenv("FITBOOK_CACHE", str(tmp_path / "cache"))
    files = [tmp_path / f"{name}.md" for name in "abc"]
    build_file(files[0], "# A")
    size = workspace.size_of(workspace.file_workspace(files[0]))
    monkeypatch.setattr(workspace, "MAX_BYTES", 2.5 * size)
    monkeypatch.setattr(workspace, "TRIM_SECONDS", 0)
    for file in files[1:]:
        build_file(file, "# B")
    assert [workspace.file_workspace(file).exists() for file in files] == [False, True, True]
    assert "Deleted" in fitbook("clean", cwd=tmp_path).stdout
    assert not workspace.user_cache().exists()


@pytest.mark.parametrize("is_old", [False, True])
def test_a_page_made_from_another_file_is_not_replaced(tmp_path, is_old):
    page = build_file(tmp_path / "hw.md", "# Mine")
    if is_old:
        (tmp_path / "hw.html").write_text(page := page.replace(", from a .md file", ""), "utf-8")
    with pytest.raises(ReportError, match=r"made from hw\.md"):
        build_file(tmp_path / "hw.py", "x = 1")
    assert (tmp_path / "hw.html").read_text("utf-8") == page


def test_saved_outputs_start_no_process(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.setenv("FITBOOK_PYTHON", "elsewhere")
    front = {"cell_type": "raw", "source": "---\nsliders:\n  K: [1, 2]\nset:\n  K: 3\n---"}
    assert "open" in build_file(
        tmp_path / "hw.ipynb", notebook(front, "K = 1; open('ran', 'w')"), saved=True
    )
    assert not (tmp_path / "ran").exists()


SCRIPT = """
import glob, os, random
from helper import OFFSET
RATE = {rate}
score = RATE + OFFSET + int(open("data.txt").read()) + len(glob.glob("*.csv")) + random.randrange(9)
{writes}
"""
WRITES = [
    "",
    "open('out.txt', 'w').write(str(score))",
    "open('log.txt', 'a').write(f'{score} ')",
    "if not os.path.exists('model'): open('model', 'w').write(str(score))\n"
    "score += 100 * int(open('model').read())",
    "best = int(open('best').read()) if os.path.exists('best') else 0\n"
    "if score > best: open('best', 'w').write(str(score))\nscore += 1000 * best",
]


def authors_files(folder):
    return {name: data for name, data in snapshot(folder).items() if not name.endswith(".md")}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_after_any_edits_the_files_and_the_page_are_pythons(draft, tmp_path, seed):
    """A build either does what `python` does in a twin folder, or changes nothing.

    If it changes nothing, a run that was made from the same code, seed and inputs must have given
    its page, and the files that the code writes must be as that run or the author left them.
    """
    chance, folder, twin = random.Random(seed), draft.root / "content/one", tmp_path / "twin"
    state = {"rate": 1, "writes": WRITES[seed], "seed": 0}
    outputs, earlier, by_hand = ["out.txt", "log.txt", "model", "best"], {}, set()
    draft.write("one/data.txt", "1"), draft.write("one/helper.py", "OFFSET = 0")

    def edit_by_hand():
        name, text = chance.choice(outputs), str(chance.randrange(20, 30))
        by_hand.add((name, draft.write(f"one/{name}", text).read_bytes()))

    edits = [
        lambda: state.update(rate=chance.randrange(2)),
        lambda: state.update(seed=chance.randrange(2)),
        lambda: state.update(writes=chance.choice([WRITES[seed], WRITES[seed - 1]])),
        lambda: draft.write("one/data.txt", str(chance.randrange(2))),
        lambda: draft.write("one/helper.py", f"OFFSET = {chance.randrange(2)}"),
        lambda: draft.write("one/extra.csv", ""),
        lambda: [(folder / name).unlink(missing_ok=True) for name in chance.sample(outputs, 2)],
        edit_by_hand,
        lambda: None,
    ]
    for step in range(20):
        chance.choice(edits)()
        draft.with_script(SCRIPT.format(**state) + f"# step {step}")
        draft.write("one/en.md", f"# Step {step}\n\n<%= score | string %>")
        before = authors_files(folder)
        shutil.rmtree(twin, ignore_errors=True)
        run = f"import random, runpy; random.seed({state['seed']})\n"
        run += "print(runpy.run_path('hw.py')['score'])"
        command, cwd = [sys.executable, "-B", "-c", run], shutil.copytree(folder, twin)
        expected = subprocess.check_output(command, cwd=cwd, text=True).strip()
        draft.edit(
            "report.toml",
            draft.read("report.toml").partition("title")[0] + "title",
            f"seed = {state['seed']}\ntitle",
        )
        shown, after = words(draft.text()), authors_files(folder)

        inputs = repr(
            [state, *(before.get(name) for name in ("data.txt", "helper.py", "extra.csv"))]
        )
        written = {name: after.get(name) for name in outputs if f"'{name}'" in state["writes"]}
        if (shown, after) == (expected, authors_files(twin)):
            earlier.setdefault(inputs, []).append((shown, written))
            continue
        assert after == before
        edited = {name for name in ("out.txt", "log.txt") if (name, after.get(name)) in by_hand}
        assert any(
            page == shown and all(left[name] == written[name] or name in edited for name in written)
            for page, left in earlier.get(inputs, [])
        )


def test_a_file_that_is_up_to_date_counts_as_just_built(tmp_path):
    build_file(file := tmp_path / "hw.md", "# A")
    os.utime(folder := workspace.file_workspace(file), (0, 0))
    build_file(file)
    assert folder.stat().st_mtime > 0
