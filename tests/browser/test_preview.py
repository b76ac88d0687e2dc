"""The page under `fitbook serve`."""

from playwright.sync_api import expect
from support import RunLog, Served

expect.set_options(timeout=30_000)

FIGURE = "import matplotlib.pyplot as plt\nK = 1\nplt.title(f'K is {K}')"
PROSE = "# One\n\nDraft 1.\n\n![](explorer:1)\n\n<details><summary>More</summary>Inside</details>"


def test_a_save_reloads_it_and_keeps_open_folds_and_sliders(draft, page):
    draft.with_script(FIGURE, "[sliders]\nK = [1, 2, 3]").write("one/en.md", PROSE)
    draft.build()
    with Served(draft.root, "/en/one.html") as served:
        served.start().shows("Draft 1.")
        page.goto(served.address)
        page.get_by_text("More").click()
        page.get_by_role("slider").fill("2")
        draft.edit("one/en.md", "Draft 1", "$\\lamda$")
        expect(page.get_by_role("alert")).to_contain_text("Bad TeX")
        draft.edit("one/en.md", "$\\lamda$", "Draft 2")
        expect(page.locator("main")).to_contain_text("Draft 2")
        expect(page.get_by_text("Inside")).to_be_visible()
        expect(page.locator("figure")).to_contain_text("K is 3")


def test_it_says_where_it_resumed_and_offers_a_run_from_the_top(draft, page, tmp_path):
    log = RunLog(tmp_path / ".runs")
    slow = f"import time\n{log.line}time.sleep(1.1)"
    draft.with_notebook(slow, "'first'")
    with Served(draft.root, "/en/one.html") as served:
        served.start().shows("first")
        page.goto(served.address)
        draft.with_notebook(slow, "'second'")
        expect(page.get_by_label("Preview")).to_contain_text("hw.ipynb resumed after cell 1")
        assert (len(log), "second" in (draft.site / "en/one.html").read_text("utf-8")) == (1, False)
        page.get_by_role("button", name="Run from the top").click()
        expect(page.get_by_label("Preview")).to_have_count(0)
        assert (len(log), "second" in (draft.site / "en/one.html").read_text("utf-8")) == (2, True)
