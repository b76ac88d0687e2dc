"""Each kind of output that Jupyter shows is on the page, or the page and the terminal say not."""

import base64
import html
import json
import re
import sys

import pytest
from support import SESSION, fitbook, markdown, words

from generator.outputs.bundles import as_on_screen
from generator.pages.exhibits import charts

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="  # noqa: E501
PLOTLY, VEGA_LITE = "application/vnd.plotly.v1+json", "application/vnd.vegalite.v5+json"
WIDGET = "application/vnd.jupyter.widget-view+json"
BARS = {"data": [{"type": "bar", "y": [3, 1]}], "layout": {"title": {"text": "</script>'Mine'"}}}
POINTS = {"mark": "point", "data": {"values": [{"url": 1}]}, "title": "Mine"}
FRAME = '<table border="1" class="dataframe"><tr><th>$R^2$</th><td>$5 or $6</td></tr></table>'


def displayed(data):
    return {"output_type": "display_data", "data": data, "metadata": {}}


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


@pytest.fixture
def notices(monkeypatch):
    monkeypatch.setattr(SESSION, "notice", (told := []).append)
    return told


@pytest.fixture
def saved(draft):
    """The page of a notebook that saved these outputs."""

    def page(*outputs, source="f()", text=""):
        outputs = [each if "output_type" in each else displayed(each) for each in outputs]
        cell = {"source": source, "outputs": outputs, "metadata": {"tags": ["remove-input"]}}
        return draft.with_notebook(
            markdown(f"# One\n\n{text}"), cell, settings="run = false"
        ).text()

    return page


def pictures_in(page):
    return [
        base64.b64decode(data).decode() for data in re.findall(r'svg\+xml;base64,([^"]*)', page)
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("abc\b\bX", "aX"),
        ("1/9\b\b\b\r9/9\b\b\b", "9/9"),
        ("\x1b[2K\x1b[31mred\x1b[0m\x1b]8;;a\x07", "\x1b[31mred\x1b[0m"),
        ("\x1b[0m\n", ""),
    ],
)
def test_text_is_left_as_a_terminal_would_leave_it(text, shown):
    assert as_on_screen(text) == shown


@pytest.mark.parametrize(
    ("output", "present", "absent"),
    [
        (printed("\x1b[1;31m<a\nb\x1b[0m c"), 'color:var(--red)">b</span> c', "<a\n"),
        (printed("line\n" * 125), "line", "<details"),
        (printed("line\n" * 1000), "955 more lines", "notice"),
        (printed("/home/ann/a.py:1: Odd", "stderr"), "~/a.py", "ann"),
        (printed("C:\\Users\\Ann Li\\a.py:1: Odd", "stderr"), "~\\a.py", "Li"),
        ({"text/plain": "{'key': b'abc'}"}, "abc", "notice"),
        (
            {"application/json": {"a": [1]}, "text/plain": "<JSON>"},
            '<span class="mi">1</span>',
            "JSON",
        ),
        ({"image/svg+xml": "<svg><script>f()</script></svg>"}, "data:image/svg", "f()"),
        ({"audio/wav": "AAAA"}, '<audio src="data:audio/wav;base64,AAAA" controls', "support"),
        ({"text/html": "<svg><circle r='5'/></svg>"}, 'sandbox="allow-scripts"', "<circle"),
        ({"text/html": "<b>a</b><script>f()</script>"}, "default-src", "<script>f"),
        ({"text/latex": "$x^2$", "image/png": PNG}, "<msup>", "<img"),
        ({"text/html": FRAME}, "<msup>", "$R"),
        ({"text/html": FRAME}, "$5 or $6", "<iframe"),
        ({"text/html": f"{FRAME}<button class=colab-df><svg/></button><script>"}, "<td>", "<ifr"),
        ({"text/html": "<script>window.PlotlyConfig = {}</script>"}, "<figure", "<iframe"),
        ({WIDGET: {}, "text/plain": "  0%|   | 0/9 [00:00<?, ?it/s]"}, "<figure", "0%"),
    ],
)
def test_an_output_is_shown_with_no_notice(saved, notices, output, present, absent):
    page = saved(output)
    assert present in page
    assert absent not in page
    assert not notices


@pytest.mark.parametrize(
    ("output", "notice"),
    [
        ({WIDGET: {}, "text/plain": "IntSlider(value=3)"}, "only its text"),
        ({"application/javascript": "f()"}, "application/javascript"),
        ({"text/html": '<script src="https://maps.test/a.js"></script>'}, "web (maps.test)"),
        ({"text/html": '<img src="/home/ann/lost.png">'}, "The file lost.png is missing"),
        ({"text/markdown": "![](lost.png)"}, "The file lost.png is missing"),
        ({"text/html": '<iframe src="chapter.toml"></iframe>'}, "can't be published"),
        ({"text/html": '<iframe src="../outside.html"></iframe>'}, "can't be published"),
        ({VEGA_LITE: {"layer": [{"data": {"url": "chapter.toml"}}]}}, "loads a file or an address"),
        ({"text/vnd.mermaid": "flowchart LR\nA-->-->["}, "can't be drawn"),
        ({PLOTLY: {"data": [{"type": "choropleth"}]}}, "lacks its map"),
    ],
)
def test_the_page_and_the_terminal_both_say_what_is_missing(draft, saved, notices, output, notice):
    draft.write("outside.html", "<p>Private")
    page = saved(output)
    assert notice in words(page)
    assert "Private" not in page
    assert [notice in told and "Code cell 1" in told for told in notices] == [True]
    chinese = draft.in_chinese_too(*["![](output:1)"] * 2).text("zh-Hant")
    assert re.search('<p class="notice">[^<]*[\u4e00-\u9fff]', chinese)


def test_colabs_echo_of_uploaded_files_stays_out(saved):
    button = '<input type="file"><script>google.colab.upload()</script>'
    echo = {"text/plain": "{'token': b'secret'}"}
    page = saved({"text/html": button}, echo, source="files.upload()")
    assert "secret" not in page
    assert "<iframe" not in page


def test_a_frame_gets_the_library_that_an_earlier_output_loaded(saved):
    library = {"text/html": f"<script>{'let a;' * 20_000} function plot() {{}}</script>"}
    page = saved(library, {"text/html": "<div id=a></div><script>plot(a)</script>"})
    assert page.count("<iframe") == 1
    assert page.index("function plot") < page.index("plot(a)")


def test_an_estimator_reads_as_its_text_in_a_box_that_scrolls(saved):
    from sklearn.linear_model import Ridge

    page = saved(Ridge(alpha=2)._repr_mimebundle_())
    assert '<div class="printed scrolls"><pre><samp>Ridge(alpha=2)</samp>' in page


def test_the_files_that_outputs_name_go_inside_them(draft, saved, notices):
    draft.write("one/a b.png", "").write_bytes(base64.b64decode(PNG))
    draft.write("one/a.mp4", "film")
    draft.write("one/map.html", "<p>Taipei")
    tags = "<img src='a%20b.png?1'>", '<video src="a.mp4"></video>', '<iframe src="map.html">'
    page = saved({"text/markdown": "![](<a b.png>)"}, *({"text/html": tag} for tag in tags))
    assert page.count(f'src="data:image/png;base64,{PNG}"') == 2
    assert "data:video/mp4" in page
    assert "Taipei" in page
    assert not notices


def test_plotly_is_published_once_and_only_for_pages_with_a_chart(draft, saved):
    import plotly.io

    saved(printed("a"))
    assert not list(draft.site.glob("static/plotly*"))
    as_on_colab = plotly.io.to_html(BARS, include_plotlyjs=False)
    page = saved({PLOTLY: BARS}, {"text/html": as_on_colab})
    shown = [json.loads(chart) for chart in re.findall("data-chart='([^']*)'", page)]
    assert [(chart["data"], chart["layout"]["title"]["text"]) for chart in shown] == [
        (BARS["data"], "</script>'Mine'")
    ] * 2
    (script,) = draft.site.glob("static/plotly*")
    assert page.count(script.name) == 1
    assert "plotly" not in (draft.site / "en/index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_altair_and_mermaid_are_drawn_in_light_and_dark(saved, notices):
    import altair

    chart = altair.Chart(altair.Data(values=[{"a": 1}]), title="Mine").mark_point()
    outputs = (
        {VEGA_LITE: POINTS},
        chart._repr_mimebundle_(),
        {"text/vnd.mermaid": "graph\nA-->Mine"},
    )
    drawn = pictures_in(saved(*outputs))
    assert [">Mine<" in svg for svg in drawn] == [True] * 6
    assert all(light != dark for light, dark in zip(drawn[::2], drawn[1::2], strict=True))
    assert not notices


def test_without_the_extra_a_chart_is_its_picture_or_a_notice(saved, notices, monkeypatch):
    for name in ("plotly", "vl_convert", "mmdr"):
        monkeypatch.setitem(sys.modules, name, None)
    charts.installed_plotly.cache_clear()
    outputs = {PLOTLY: BARS}, {VEGA_LITE: {"mark": "bar"}}, {"text/vnd.mermaid": "graph\nC-->D"}
    page = html.unescape(saved(*outputs, {PLOTLY: BARS, "image/png": PNG}))
    assert (page.count("its extra charts"), page.count("<img"), "C-->D" in page) == (3, 1, True)
    assert "its extra charts" in notices[0]


def test_captions_and_labels_go_to_a_cells_figures_and_tables(saved):
    options = "#| label: fig-loss\n#| fig-cap: ['*Loss*', 'Gain <']\n#| tbl-cap: Scores"
    page = saved({"text/html": FRAME}, *[{"image/png": PNG}] * 2, source=options, text="@fig-loss")
    assert words(page).endswith("Table 1.1 Scores Figure 1.1 Loss Figure 1.2 Gain <")
    assert "<em>Loss</em>" in page
    assert re.search(r'href="#figure-1"[^>]*>Figure.1\.1', page)
    assert '<figure id="figure-1"' in page


def test_options_are_obeyed_or_named(saved, notices):
    options = "#| output: asis\n#| warning: false\n#| column: margin"
    page = saved(printed("**a**"), printed("Odd", "stderr"), source=options)
    assert ("<strong>a</strong>" in page, "Odd" in page) == (True, False)
    assert "'column' has no effect" in notices[0]
    saved(printed("a"), source="#| fig-cap: Loss\nf()")
    assert "fig-cap is not shown" in notices[-1]


def test_a_marimo_notebook_says_how_to_get_its_outputs(saved, notices):
    assert "marimo export" in saved(source="import marimo\napp = marimo.App()")
    assert "marimo export" in notices[0]


def test_a_quoted_tables_file_says_that_it_is_quoted(draft):
    draft.with_experiment().edit("one/experiment.py", "result.total]])", "1]], quoted=True)")
    draft.shows("![](table:sum)")
    lines = (draft.site / "en/one/sum.csv").read_text(encoding="utf-8").splitlines()
    assert lines == ["n,values,Source", 'values,1,"Quoted, not computed"']


def test_a_frames_heading_is_typeset(draft):
    code = "import pandas as pd\npd.DataFrame({'$R^2$': [0.5], 'US$ or NT$': [1]})"
    table = draft.with_notebook(markdown("# One"), code).text().partition("<table")[2]
    assert ("<msup>" in table, "US$ or NT$" in table) == (True, True)


def test_a_rerun_names_the_cells_whose_numbers_differ_from_the_saved_ones(draft, notices):
    import pandas as pd

    frame = pd.DataFrame({"score": [1 / 3], "fit_time": [0.25]})
    as_saved = displayed({"text/html": frame._repr_html_(), "text/plain": repr(frame)})
    counts = displayed({"text/plain": repr(pd.Series([7, 7, 8]).value_counts())})
    same = {
        "import pandas as pd; print('accuracy', 0.1 + 0.2)": printed("accuracy 0.3"),
        "print('3s 12ms/step - loss: 0.5')": printed("9s 140ms/step - loss: 0.5"),
        "print('Training time: 1.5, 2 trees')": printed("Training time: 2.75, 2 trees"),
        "print('2026-01-02 10:11:12 0x7fa1 1.2.3')": printed("2024-05-06 09:00:01 0x55b2 1.9.0"),
        "import time; print(time.time())": printed("3.5"),
        "pd.DataFrame({'score': [1 / 3], 'fit_time': [0.75]})": as_saved,
        "pd.Series([7, 7, 8]).value_counts()": counts,
    }
    changed = {
        "print('accuracy 0.9, in 3 s')": printed("accuracy 0.93, in 3 s"),
        "0.5": displayed({"text/plain": "np.float64(0.25)"}),
        "pd.DataFrame({'score': [0.4], 'fit_time': [0.75]})": as_saved,
        "pd.Series([7] * 5 + [8] * 3).value_counts()": counts,
    }
    cells = [{"source": code, "outputs": [old]} for code, old in (same | changed).items()]
    draft.with_notebook(markdown("# One"), *cells).build()
    (notice,) = notices
    assert "code cells 8, 9, 10, 11." in notice
    assert "--saved" in notice


def test_a_build_that_draws_a_diagram_ends_without_a_report_of_leaks(tmp_path):
    (file := tmp_path / "hw.md").write_text("# One\n\n```mermaid\ngraph\nA-->B\n```")
    built = fitbook("build", file)
    assert (built.returncode, built.stderr) == (0, "")
