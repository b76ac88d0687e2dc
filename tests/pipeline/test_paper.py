"""The PDF loses nothing: what is wide, long, logged or collapsed, and the page's settings."""

import json
import math
import re

import pytest
from pypdf import PdfReader
from support import fitbook, markdown, notebook

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("browser")]

FRAME = """import numpy as np, pandas as pd
X = pd.DataFrame(1000.25 + np.arange(90).reshape(3, 30), columns=[f"f{i}_name" for i in range(30)])
pd.options.display.max_columns = 30
X.index = ["first", "second", "third"]
"""


def printed(file, *cells, options=()):
    """The command's result, and the PDF's pages."""
    file.write_text(notebook(*cells), encoding="utf-8")
    finished = fitbook("pdf", file, *options)
    assert file.with_suffix(".pdf").is_file(), finished.stderr
    return finished, PdfReader(file.with_suffix(".pdf")).pages


def pieces(page):
    """Each piece of text, with its size and its distance from the left edge, in points."""
    found = []

    def note(text, page_matrix, text_matrix, _, size):
        if text.strip():
            scale = math.hypot(*page_matrix[:2])
            found.append((text, size * scale, text_matrix[4] * scale + page_matrix[4]))

    page.extract_text(visitor_text=note)
    return found


def text_of(pages):
    return "\n".join(page.extract_text() for page in pages)


@pytest.mark.parametrize(
    "shown", ["X", "X.style.format(precision=2)", "print('Rows:', X.to_string(), sep='\\n')"]
)
def test_a_wide_frame_continues_in_legible_blocks_with_values_under_headings(tmp_path, shown):
    finished, pages = printed(tmp_path / "hw.ipynb", f"#| echo: false\n{FRAME}{shown}")
    assert (finished.stderr, len(pages)) == ("", 1)
    assert min(size for _, size, _ in pieces(pages[0])) >= 7
    read, columns = {}, []
    for line in text_of(pages).splitlines():
        columns = re.findall(r"f(\d+)_name", line) or columns
        if row := re.match(" *(first|second|third)", line):
            values = re.findall(r"1,?(\d\d\d)\.25", line)
            read |= {(row[1], int(c)): int(v) for c, v in zip(columns, values, strict=True)}
    rows = enumerate(["first", "second", "third"])
    assert read == {(name, column): 30 * i + column for i, name in rows for column in range(30)}


def test_the_end_is_printed_however_many_pages_the_blocks_add(tmp_path):
    tall = f"{FRAME}pd.concat([X] * 20)"
    _, pages = printed(tmp_path / "hw.ipynb", tall, markdown("Finis"))
    assert len(re.findall(r"\d\.25", text_of(pages))) == 60 * 30 + 1  # one is in the code
    assert "Finis" in text_of(pages[-1:]).replace(" ", "")


def test_output_and_logs_print_whole_and_whatever_is_left_out_is_named(tmp_path):
    collapsed = json.loads(notebook("print('folded' + 'away')"))["cells"][0]
    collapsed["metadata"] = {"jupyter": {"outputs_hidden": True}}
    finished, pages = printed(
        tmp_path / "hw.ipynb",
        collapsed,
        "import logging\nlogging.basicConfig(level=20)\nlogging.info('accuracy %s', 0.93)",
        "for i in range(2000): print(f'a{i}')",
        "for i in range(2001): print(f'b{i}')",
        f"{FRAME}pd.options.display.max_columns = 4\nX",
    )
    text = text_of(pages)
    assert "accuracy 0.93" in text
    assert re.findall(r"\ba(\d+)", text) == [*map(str, range(2000))]
    assert re.findall(r"\bb(\d+)", text) == [*map(str, [*range(200), *range(1801, 2001)])]
    mark = "1,601linesareleftouthere"
    [place] = [n for n, page in enumerate(pages, 1) if mark in "".join(text_of([page]).split())]
    assert f"the middle of a very long output, on page {place}." in finished.stderr
    assert "foldedaway" not in text
    assert "collapsed code or output, on page 1." in finished.stderr
    assert f"a data frame's middle columns, on page {len(pages)}." in finished.stderr
    assert finished.returncode == 0


def test_a_figure_grows_to_be_legible_or_else_is_named(tmp_path):
    plot = "import matplotlib.pyplot as plt\nplt.figure(figsize=({}, 2)).gca().tick_params({});"
    finished, [page] = printed(tmp_path / "small.ipynb", plot.format(3, "labelsize=6"))
    assert finished.stderr == ""
    assert min(size for _, size, _ in pieces(page)) >= 6.95
    finished, _ = printed(tmp_path / "wide.ipynb", plot.format(20, ""))
    assert "a figure with text under 7 pt, on page 1." in finished.stderr


def test_panels_side_by_side_grow_together(tmp_path):
    module = """from dataclasses import make_dataclass
from generator import canvas

def run(params, seed):
    return make_dataclass("Result", [])()

def figures(result):
    for size in "medium", "x-small":
        axes = canvas(x="x", y="y", title="Title")
        axes.text(0, 0, "note", fontsize=size)
        yield size, axes
"""
    chapter = tmp_path / "content" / "two"
    chapter.mkdir(parents=True)
    (chapter.parent / "report.toml").write_text('title = "Panels"\nchapters = ["two"]')
    (chapter.parent / "en.md").write_text("# Home")
    (chapter / "chapter.toml").write_text('experiment = "experiment.py"')
    (chapter / "experiment.py").write_text(module)
    (chapter / "en.md").write_text("# Two\n\n![Two panels.](figure:medium+x-small)\nA pair.")
    assert fitbook("pdf", tmp_path).stderr == ""
    [page] = PdfReader(tmp_path / "report.pdf").pages
    first, second = (size for text, size, _ in pieces(page) if text.strip() == "Title")
    assert first == pytest.approx(second, rel=0.01)
    assert min(size for _, size, _ in pieces(page)) >= 6.95


def test_short_listings_and_cells_are_not_divided(tmp_path):
    cells = []
    for n in range(24):  # the filler brings them to the foot of a page at different heights
        listing = "\n".join(f"listing{n}x = {line}" for line in range(4))
        cells.append(markdown("Filler.\n\n" * (n % 5) + f"```python\n{listing}\n```"))
        cells.append(f"plt.figure(figsize=(3, 1.5)).suptitle('cell{n}x');")
    _, pages = printed(tmp_path / "hw.ipynb", "import matplotlib.pyplot as plt", *cells)
    names = [re.findall(r"(?:listing|cell)\d+x", text_of([page])) for page in pages]
    assert all(names)
    assert sum(len(set(found)) for found in names) == 48 < sum(map(len, names)) == 24 * 6


def test_a_tall_figure_may_part_from_its_code_rather_than_leave_half_a_page_empty(tmp_path):
    cell = "# A comment\n" * 9 + "plt.figure(figsize=(6, 4.8)).gca();"  # over half a page
    _, pages = printed(tmp_path / "hw.ipynb", "import matplotlib.pyplot as plt", *[cell] * 6)
    assert len(pages) < 6


def test_the_settings_set_the_page_and_too_many_pages_fail(tmp_path):
    front = "---\nfont_size: 14\nmargin: 1.5in\ncolumns: 2\nmax_pages: 1\n---\n"
    finished, pages = printed(tmp_path / "hw.ipynb", markdown(front + "Hello\n\n" * 60))
    words = [(size, left) for text, size, left in pieces(pages[0]) if "H" in text][1:]
    assert {round(size) for size, _ in words} == {14}
    first, second = sorted({round(left) for _, left in words})
    assert first == 108
    assert second > pages[0].mediabox.width / 2
    assert (finished.returncode, len(pages)) == (1, 2)
    assert "(2 pages)" in finished.stdout
    assert "has 2 pages, and max_pages is 1" in finished.stderr


def test_a_notebook_printed_as_a_chapter_keeps_its_author(draft):
    draft.with_notebook(markdown("---\nauthor: A. Student\nstudent_id: 0123\n---\n# Work"), "1")
    finished = fitbook("pdf", draft.root, "--chapter", "one", "--out", draft.root / "handin")
    assert finished.returncode == 0, finished.stderr
    pdf = PdfReader(draft.root / "handin.pdf")
    assert "A.Student·StudentID0123" in "".join(text_of(pdf.pages).split())
    assert pdf.metadata.author == "A. Student"


def test_on_a_screen_code_has_one_width_and_long_names_stay_on_a_phone(tmp_path, page):
    name = "n" * 65
    frame = f"import pandas as pd\npd.DataFrame({{'{name}': [1.5]}}, index=['{name}'])"
    (tmp_path / "hw.ipynb").write_text(notebook("x = 1", f"y = '{'y' * 90}'", frame))
    assert fitbook("build", tmp_path / "hw.ipynb").returncode == 0
    page.set_viewport_size({"width": 1400, "height": 900})
    page.goto((tmp_path / "hw.html").as_uri())
    assert len({code.bounding_box()["width"] for code in page.locator(".code").all()}) == 1
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator("table").bounding_box()["width"] <= 360
