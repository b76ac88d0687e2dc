"""--keep-going: each fault of the prose is marked where it is, and the rest is kept."""

import re
from unittest.mock import Mock

import pytest
from PIL import Image

from generator.execution.session import Session
from generator.pages.article import prose
from tests.support import fitbook, markdown, notebook, words

MARK = re.compile(r'<span class="fault">(.*?)</span>', re.DOTALL)


def faults_of(draft):
    with Session() as session:
        draft.build(session=session, keep_going=True)
        return session.faults


@pytest.mark.parametrize(
    ("text", "marked", "kept"),
    [
        (r"A $x$ b $\nope$ c", r"$\nope$ Bad TeX", "A x b c"),
        ("A\n$$\nx \\nope\n$$\n\nb", "Bad TeX", "A b"),
        ("```math\n\\nope\n```\n\nb", "Bad TeX", "b"),
        ("A ![x](gone.png) b", "There is no file 'gone.png'.", "A b"),
        ("A [ok](index.html) [x](gone.html) b", "Broken link to 'gone.html'.", "A ok b"),
        ("A [x](#gone) b", "no section 'gone'", "A b"),
        ("A [x][r] b\n\n[r]: #gone", "no section 'gone'", "A [x][r] b"),
        ("A <%= seed %> <%= nope %> b", "There is no value 'nope'.", "A 0 b"),
        ("A\n\n<% if nope %>\nprivate\n\n<% endif %>\nb", "There is no value 'nope'.", "A b"),
        ("A\n\n<% if false %>\nprivate", "Bad template tag", "A"),
        ("A\n\n![](figure:nope)\n\nb", "figures is 'nope'.", "A b"),
        ("A [@nope] b", "no entry 'nope'", "A b"),
        ("A [@broken] b", "Bad BibTeX", "A b"),
        ("A <!-- private\n\nprivate <%= private %>", "never closed", "A"),
        ("A $$ \\x <!-- private\n\nprivate --> b", "never closed", "A \\x b"),
        ("| a |\n|---|\n| $\\nope$ b |", "Bad TeX", "a b"),
    ],
)
def test_a_fault_is_marked_and_told_by_a_cached_build_too(draft, text, marked, kept):
    draft.edit("report.toml", "title", 'bibliography = "a.bib"\ntitle')
    draft.write("a.bib", "@book{broken, title = {A}\n year = 1}")
    draft.write("one/en.md", f"# One\n\n{text}\n")
    faults = faults_of(draft)
    assert faults == faults_of(draft)
    assert re.search(r"en\.md:\d+: ", faults[0])
    page = (draft.site / "en/one.html").read_text("utf-8")
    body = re.search(r'</h1>.*?</header>(.*?)<nav class="pager', page, re.DOTALL)[1]
    assert [marked in words(mark) for mark in MARK.findall(body)] == [True]
    assert words(MARK.sub("", body)) == kept
    assert "private" not in page


@pytest.mark.parametrize(
    "piece",
    ["![x](gone{}.png)", "[x](#gone{})", "$\\nope_{}$", "[@gone{}]", "\n\n![](figure:a{})\n\n"],
)
def test_many_faults_of_a_kind_take_a_few_writings_and_spare_their_neighbours(
    draft, monkeypatch, piece
):
    draft.edit("report.toml", "title", 'bibliography = "a.bib"\ntitle')
    draft.write("a.bib", "@book{a, title = {A}}")
    lines = [f"$x$ {piece.format(n)} [ok](#top)" for n in range(10, 40)]
    draft.write("one/en.md", "# One\n\n## Top\n\n" + "\n\n".join(lines))
    counted = Mock(wraps=prose.write_article)
    monkeypatch.setattr(prose, "write_article", counted)
    assert len(faults_of(draft)) == 30
    assert counted.call_count <= 5
    page = (draft.site / "en/one.html").read_text("utf-8")
    marks = [words(mark) for mark in MARK.findall(page)]
    assert [piece.format(n).strip() in mark for n, mark in enumerate(marks, 10)] == [True] * 30
    assert page.count(">ok</a>") == page.count("<mi>x</mi>") == 30


@pytest.mark.parametrize("more", ["", "![z](b.png)"])
def test_a_picture_with_a_like_name_is_not_marked_for_a_missing_one(draft, more):
    Image.new("RGB", (2, 2)).save(draft.root / "content/one/data.png")
    draft.write("one/en.md", f"# One\n\nA ![x](data.png)\nand ![y](a.png) {more}\n")
    assert ["en.md:4:" in fault for fault in faults_of(draft)] == [True] * (1 + bool(more))
    assert 'alt="x"' in (draft.site / "en/one.html").read_text("utf-8")


def test_a_translation_that_differs_is_marked(draft):
    draft.in_chinese_too("Seed <%= seed %>.", "種子。")
    assert ["lacks <%= seed %>" in fault for fault in faults_of(draft)] == [True]
    assert MARK.search((draft.site / "zh-Hans/one.html").read_text("utf-8"))


def test_a_notebook_with_faults_gives_a_page_and_a_failing_status(tmp_path):
    cells = markdown("# T\n\nSeen <!-- private"), "1 / 0", markdown(r"$\nope$ End."), "print(6 * 7)"
    (file := tmp_path / "hw.ipynb").write_text(notebook(*cells))
    done = fitbook("build", file, "--keep-going")
    page = (tmp_path / "hw.html").read_text("utf-8")
    assert done.returncode == 1
    assert "Markdown cell 2, line 1: Bad TeX" in done.stderr
    assert "private" not in page
    assert re.search(r"Seen Error!.*Error! ZeroDivisionError.*End\..*42", words(page))


def test_a_cells_caption_refers_and_cites_in_order(draft):
    draft.edit("report.toml", "title", 'bibliography = "a.bib"\ntitle')
    draft.write("a.bib", "@book{a, title = {Alpha}}\n@book{b, title = {Beta}}")
    plot = "import matplotlib.pyplot as plt\nplt.plot([1]);"
    draft.with_notebook(
        f"#| fig-cap: Unlike @fig-last, $x$ of [@b]\n{plot}",
        markdown("See [@a]."),
        f"#| label: fig-last\n{plot}",
    )
    page = draft.text()
    assert 'Unlike <a href="#figure-2">Figure 1.2</a>' in page
    assert re.search(r"x of \[ 1 \].*See \[ 2 \].*Beta.*Alpha", words(page))
