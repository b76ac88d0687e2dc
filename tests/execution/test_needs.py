"""Chapters and scripts that feed each other."""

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


def test_an_overlap_that_nobody_declared_never_gives_a_stale_page(draft):
    prepare(draft.with_script(USE), 1)
    assert 'add needs = ["that-chapter"]' in draft.error()
    draft.write("prep/clean.txt", "0")
    assert 'Add needs = ["prep"]' in prepare(draft, 1, pause=1.5).error()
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
