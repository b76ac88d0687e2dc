"""Charts and framed outputs in a browser, from a saved notebook that may be a stranger's."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from support import fitbook, markdown, notebook

PLOTLY = "application/vnd.plotly.v1+json"
# It is as tall as 400 pixels only if its script runs, and can't reach the page.
SCRIPTED = """<p id="p"></p><script>
try { parent.document.title } catch { p.textContent = "Walled"; p.style.height = "400px" }
fetch("http:" + "/" + "/%s/hidden")
</script>"""


@pytest.fixture
def web():
    """A server that stands for the web, and notes what it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def page(page):
    page.route(lambda url: not url.startswith(("file:", "http://127.0.0.1:")), lambda r: r.abort())
    return page


def cells(web, *more):
    address = f"http://{web.host}"
    layout = {
        "title": "Accuracy",
        "images": [{"source": f"{address}/logo", "sizex": 1, "sizey": 1}],
    }
    bundles = [
        {PLOTLY: {"data": [{"type": "bar", "x": ["a", "b"], "y": [31, 17]}], "layout": layout}},
        {"application/vnd.vegalite.v5+json": {"mark": "bar", "data": {"url": f"{address}/data"}}},
        {"text/html": SCRIPTED % web.host},
        *more,
    ]
    outputs = [{"output_type": "display_data", "data": data} for data in bundles]
    return markdown("# One"), {"source": "f()", "outputs": outputs}


@pytest.mark.parametrize("is_site", [True, False])
def test_outputs_work_from_disk_and_load_nothing_unasked(draft, tmp_path, page, web, is_site):
    if is_site:
        draft.with_notebook(*cells(web), settings="run = false").build()
    else:
        (tmp_path / "hw.ipynb").write_text(notebook(*cells(web)), encoding="utf-8")
        fitbook("build", tmp_path / "hw.ipynb", "--saved", check=True)
    page.goto((draft.site / "en/one.html" if is_site else tmp_path / "hw.html").as_uri())
    chart = page.frame_locator(".plotly iframe")
    expect(chart.locator(".gtitle")).to_have_text("Accuracy", timeout=30_000)
    chart.locator(".bars .point").first.hover(force=True)
    expect(chart.locator(".hovertext")).to_contain_text("31")
    page.emulate_media(color_scheme="dark")
    expect(chart.locator(".gtitle")).to_have_css("fill", "rgb(228, 227, 223)")

    page.locator(".framed").scroll_into_view_if_needed()
    expect(page.frame_locator(".framed").locator("p")).to_have_text("Walled")
    page.wait_for_function("document.querySelector('.framed').offsetHeight > 400")
    assert web.asked == []
    page.press(".load-from-web", "Enter")
    for _ in range(300):
        page.wait_for_timeout(0 if web.asked else 100)
    assert set(web.asked) == {"/logo"}


def test_the_pdf_has_the_charts_and_names_what_it_lacks(browser, tmp_path, web):
    from_web = {"text/html": f'<iframe src="http://{web.host}/map"></iframe>'}
    leaving = {"text/html": f'<script>location = "http:" + "/" + "/{web.host}/away"</script>'}
    file = tmp_path / "hw.ipynb"
    file.write_text(notebook(*cells(web, from_web, leaving, {"audio/wav": "AAAA"})), "utf-8")
    finished = fitbook("pdf", file, "--saved", check=True)
    text = "".join("".join(p.extract_text().split()) for p in PdfReader(tmp_path / "hw.pdf").pages)
    assert all(words in text for words in ("Accuracy", "Walled", "Arecording", "isn'tprinted"))
    assert "isn't printed" in finished.stderr
    assert web.asked == []
