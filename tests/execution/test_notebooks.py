"""With no prose file, a notebook or a script is its own chapter."""

import base64
import io
import re

import pytest
from PIL import Image
from support import fitbook, markdown, notebook, snapshot, words

TITLE = markdown("# Title")


def png():
    Image.new("L", (3, 2)).save(picture := io.BytesIO(), "png")
    return base64.b64encode(picture.getvalue()).decode()


def tagged(source, *tags):
    return {"source": source, "metadata": {"tags": tags}}


def output_of(draft, *cells):
    """What the last cell shows, without its code."""
    return draft.with_notebook(TITLE, *(tagged(cell, "remove-input") for cell in cells)).text()


def test_text_code_and_outputs_come_in_order(draft):
    draft.with_notebook(
        markdown("## Start"),
        "print('a'); display('b'); print('c')\n1 + 1",
        markdown("More."),
        markdown("# Middle\n[back](#Start)"),
        "x = 3\nx;",
    )
    shown = words(draft.text()).replace(" ", "")
    assert shown.endswith("1+1a'b'c2More.Middlebackx=3x;")
    assert shown.startswith("Start")


def test_a_script_is_titled_by_its_docstring_and_headed_by_its_markers(draft):
    draft.with_script('"""Homework 3."""\n# %% The result\n1 + 1')
    (draft.root / "content/one/en.md").unlink()
    assert words(draft.text()) == '"""Homework 3.""" The result 1 + 1 2'
    assert "<h1>Homework 3</h1>" in (draft.site / "en/one.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\n5"], "5"),
        (["name = 'x'\n!echo hello {name}"], "hello x"),
        (["%%capture\nprint('hidden')", "6"], "6"),
        (["%%writefile made.py\nN = 7", "import made\nmade.N"], "Writing made.py 7"),
        (["from __future__ import annotations", "def f(a: Nothing): ...\n8"], "8"),
        (["import asyncio\nawait asyncio.sleep(0, 9)"], "9"),
        (["2", "_ * 5"], "2 10"),
        (["history = 11", "history"], "11"),
        (["axis_names = 'ab'", "axis_names.upper()"], "'AB'"),
        (["type(get_ipython()).__base__.ast_node_interactivity = 'all'", "1\n2"], "1 2"),
        (["for n in 1, 2: print('\\rstep' * 10**5, end=f'\\rdone {n}\\n')"], "done 1 done 2"),
        (["object()"], "<object>"),
        (["print('\\x1b[1m10%\\r\\x1b[0m100%')"], "100%"),
        (["h = display(1, display_id=True)\nh.update(2)"], "2"),
        (["import IPython.display as d\nfor n in 1, 2: d.clear_output(True); print(n)"], "2"),
        (["import IPython.display as d\nd.Markdown('**bold**')"], "bold"),
        (["import warnings\nwarnings.warn('odd')"], "Warnings and logs UserWarning: odd"),
    ],
)
def test_magics_and_displays_work(draft, cells, shown):
    assert words(output_of(draft, *cells)) == shown


def test_a_cells_figure_and_frame_are_numbered_without_matplotlibs_leftovers(draft):
    plot = "import pandas as pd\nframe = pd.DataFrame({'a': [1, 2]})\nframe.hist()"
    shown = words(output_of(draft, "%pylab inline", plot, "hist([1])", "frame"))
    assert "Figure 1.1" in shown
    assert shown.endswith("Figure 1.2 SVG a 0 1 1 2 Table 1.1 CSV")
    assert not any(leftover in shown for leftover in ("Axes", "array", "Figure 1.3"))


def test_a_figure_that_a_notebook_only_saves_stays_out_of_its_output(draft):
    saves = "import matplotlib.pyplot as plt\nplt.title('{0}'); plt.savefig('{0}.png')"
    shown = words(output_of(draft, saves.format("kept") + "; plt.close()", saves.format("open")))
    assert ("kept" in shown, shown.count("open")) == (False, 1)
    assert "kept" in words(draft.shows("![](figure:kept)"))


def test_a_figure_shows_again_where_a_later_cell_displays_it(draft):
    cells = "import matplotlib.pyplot as plt\nfig = plt.figure()\nplt.title('Mine')\nfig", "fig"
    assert words(output_of(draft, *cells)).count("Mine") == 2


def test_html_output_is_sanitised(draft):
    html = "<b onclick=go()>safe</b><table></table>"
    shown = output_of(draft, f"from IPython.display import HTML\nHTML({html!r})")
    assert "<b>safe</b>" in shown
    assert "go()" not in shown


def test_long_output_is_folded_and_huge_output_is_cut(draft):
    shown = output_of(draft, "for n in range(10**5): print('line', n)")
    head, folded, tail = shown.replace("</details>", "<details").split("<details")
    assert "line 11" in head
    assert "the middle is left out" in folded
    assert "line 99999" in tail
    assert len(shown) < 250_000


def test_tags_hide_code_and_output(draft):
    draft.with_notebook(
        TITLE,
        tagged("key = 'a1'; print('a2')", "remove_cell"),
        tagged("print('b' + '2') # b1", "remove-input"),
        tagged("print('c' + '2') # c1", "remove-output"),
        tagged("print('d' + '2') # d1", "hide-input"),
        tagged("1 / 0", "raises-exception"),
        tagged("1 / 0", "skip-execution"),
    )
    shown = words(draft.text())
    marks = [mark for mark in ("a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2") if mark in shown]
    assert marks == ["b2", "c1", "d1", "d2"]
    assert shown.count("ZeroDivisionError") == 1
    assert "<summary>Code</summary>" in draft.text()


def test_a_pasted_picture_shows_and_an_open_fence_stays_in_its_cell(draft):
    pasted = markdown("![](attachment:a%20b.png)", attachments={"a b.png": {"image/png": png()}})
    shown = draft.with_notebook(TITLE, pasted, markdown("```\nopen"), "40 + 2").text()
    assert "<img" in shown
    assert "<samp>42</samp>" in shown


def test_an_error_names_the_cell(draft):
    draft.with_notebook(TITLE, "def f():\n    return 1 / 0", "f()")
    assert draft.error().startswith("one/hw.ipynb: Code cell 1, line 2: ZeroDivisionError")
    draft.with_notebook(TITLE, "1", markdown("Text\n\n$\\lamda$"))
    assert draft.error().startswith("one/hw.ipynb: Markdown cell 2, line 3: Bad TeX")
    draft.with_notebook(TITLE, markdown("[up](#Nowhere)"))
    assert draft.error().startswith("one/hw.ipynb: Markdown cell 2, line 1: Broken link")


def test_saved_outputs_are_shown_without_running_anything(draft):
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["epoch ", "1\r"]},
        {"output_type": "stream", "name": "stdout", "text": "epoch 2\n"},
        {"output_type": "execute_result", "data": {"text/plain": "[<matplotlib.lines.Line2D>]"}},
        {"output_type": "execute_result", "data": {"text/plain": "{'kaggle.json': b'my key'}"}},
        {"output_type": "display_data", "data": {"image/png": png(), "text/plain": "<Figure>"}},
    ]
    cell = tagged("import a_gpu_library", "remove-input") | {"outputs": outputs}
    draft.with_notebook(TITLE, cell, settings="run = false")
    assert words(draft.text()).endswith("epoch 2 Figure 1.1")
    assert list(snapshot(draft.site / "en/one")) == ["figure-1.png"]
    assert "not run" in (draft.site / "en/one.html").read_text(encoding="utf-8")


def test_a_translation_places_the_notebooks_cells(draft):
    draft.in_chinese_too(chinese="![](cell:sum)")
    draft.with_notebook(TITLE, "#| label: sum\n'資料' * 2")
    assert "資料資料" in draft.text("zh-Hans")
    draft.with_notebook(TITLE, "#| label: sum\n1", "2")
    assert "cell:2" in draft.error()


def test_one_notebook_can_show_its_saved_outputs_unchanged(tmp_path):
    saved = {"output_type": "stream", "name": "stdout", "text": "trained"}
    cell = {"source": "from google.colab import drive", "outputs": [saved]}
    (file := tmp_path / "hw.ipynb").write_text(notebook(cell), encoding="utf-8")
    assert "--saved" in fitbook("build", file).stderr
    fitbook("build", file, "--saved", check=True)
    assert "<samp>trained</samp>" in file.with_suffix(".html").read_text(encoding="utf-8")


def test_an_empty_frame_and_a_cut_one_in_the_authors_format_reach_the_page(draft):
    options = "import pandas as pd\npd.set_option('display.max_rows', 2, 'display.precision', 1)"
    shown = words(output_of(draft, options, "pd.DataFrame()", "pd.Series([0.26, 5, 7.01])"))
    assert "0 0.3 … … 2 7.0 2 of 3 rows." in shown


def test_after_a_flood_of_lines_the_next_cell_keeps_its_order(draft):
    flood = "import os, time\nprint(('x' * 99 + '\\n') * 60_000, end='')\ntime.sleep(0.5)\nprint(0)"
    draft.with_notebook(flood, "print('A')\nos.write(1, b'B\\n')\nprint('C')").build()
    assert re.search(r"x\n0</samp>.*<samp>A\nB\nC</samp>", draft.text(), re.DOTALL)
