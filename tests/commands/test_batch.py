"""Many files at once, and the options that a class needs."""

import pytest
from support import fitbook, words


def page(file):
    return words(file.read_text("utf-8").partition("<main")[2])


@pytest.mark.slow
def test_one_failure_stops_no_other_and_a_summary_lists_it(tmp_path):
    files = {"a.md": "# A", "b.md": "$\\lamda$", "c.py": "print(6 * 7)", "d.py": "1 / 0"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = fitbook("build", "*.md", "c.py", "d.py", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.endswith("2 of 4 have errors:\n  b.md\n  d.py\n")
    assert sorted(file.name for file in tmp_path.glob("*.html")) == ["a.html", "c.html"]
    assert "42" in page(tmp_path / "c.html")


@pytest.mark.slow
def test_a_file_whose_input_another_one_writes_is_not_left_stale(tmp_path):
    (tmp_path / "fed").write_text("old")
    (tmp_path / "a.py").write_text("print(open('fed').read() * 2)")
    (tmp_path / "b.py").write_text("import time; time.sleep(1.5); open('fed', 'w').write('new')")
    fitbook("build", "*.py", cwd=tmp_path, check=True)
    assert "newnew" in page(tmp_path / "a.html")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("build hw.md --out hw.docx", "fitbook word"),
        ("pdf hw.md --out hw.docx", "fitbook word"),
        ("build hw.md --out hw.pdf", "fitbook pdf"),
        ("build hw.md hw.py", "would be written to one file"),
        ("build hw.md hw.py --out x.html", "give only one"),
    ],
)
def test_a_name_that_would_mislead_is_refused(tmp_path, arguments, error):
    for name in ("hw.md", "hw.py"):
        (tmp_path / name).write_text("# Text")
    assert error in fitbook(*arguments.split(), cwd=tmp_path).stderr
    assert len([*tmp_path.iterdir()]) == 2


def test_a_name_without_an_ending_gets_one(tmp_path):
    (tmp_path / "hw.md").write_text("# Text")
    assert "v1.2.html" in fitbook("build", "hw.md", "--out", "v1.2", cwd=tmp_path).stdout
    assert (tmp_path / "v1.2.html").exists()


def test_any_text_is_a_seed_and_a_whole_number_is_itself(draft):
    draft.with_script("import random\nx = random.random()").write("one/en.md", "# One\n\n<%= x %>")
    pages = []
    for seed in (7, "007", "B11902001", " B11902001", "B11902002"):
        draft.build(seed=seed)
        pages.append((draft.site / "results.json").read_text("utf-8"))
    assert [pages.index(page) for page in pages] == [0, 0, 2, 2, 4]
