import re
import subprocess
import sys

from support import ROOT, markdown

LOADED = """
import sys
from pathlib import Path
from generator.pipeline.build import build
from generator.project.inputs import Inputs

print(build(Inputs(Path(sys.argv[1])))[0].name, "opencc" in sys.modules)
"""


def test_an_english_edit_is_searchable_without_loading_opencc(draft):
    draft.in_chinese_too().build()
    draft.edit("one/en.md", "Text.", "Rewritten.")
    command = [sys.executable, "-c", LOADED, draft.root]
    assert subprocess.check_output(command, encoding="utf-8").split() == ["BUILT", "False"]
    assert "Rewritten." in (draft.site / "en/search-index.js").read_text(encoding="utf-8")


def test_a_new_title_reaches_the_pages_that_only_link_to_it(draft):
    draft.write("en.md", "# Home\n\nSee [](one.html).\n")
    draft.build()
    draft.edit("one/en.md", "# One", "# Renamed")
    draft.build()
    assert "Renamed</span>" in (draft.site / "en/search.html").read_text(encoding="utf-8")
    assert 'one.html">Renamed</a>.' in (draft.site / "en/index.html").read_text(encoding="utf-8")


def test_links_to_and_from_a_cells_figure_keep_to_their_chapter_on_the_print_page(draft):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    draft.with_notebook(
        markdown("# One\n\nSee @fig-first."),
        f"#| label: fig-first\n#| fig-cap: Unlike @fig-last\n{plot}",
        f"#| label: fig-last\n{plot}",
    ).build()
    page = (draft.site / "print/en.html").read_text(encoding="utf-8")
    figures = ["one.figure-1", "one.figure-2"]
    assert re.findall(r'<a href="#([^"]*)">Figure', page) == figures
    assert re.findall(r'<figure id="([^"]*)" class="is-figure"', page) == figures


def test_no_colour_needs_light_dark_which_older_safari_lacks():
    sheets = {file.name: file.read_text("utf-8") for file in ROOT.glob("templates/static/*.css")}
    assert "text.css" in sheets
    assert [name for name, css in sheets.items() if "light-dark(" in css.replace("()", "")] == []
