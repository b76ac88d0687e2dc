"""Slides in a browser, and as a PDF."""

import re

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect
from pypdf import PdfReader
from support import fitbook, markdown, notebook


def run_of(letter, count, pattern="{}", between=" "):
    return between.join(pattern.format(f"{letter}{n}z") for n in range(count))


# Each is far too tall for a slide. Every word like p12z must be seen, once and in order.
SPANNING = "".join(
    "<tr>" + "<th rowspan='15'>group</th>" * (n % 15 == 0) + f"<td>r{n}z</td></tr>"
    for n in range(45)
)
TALL = [
    run_of("p", 150, "Here *is* {}, with $x^2$."),
    run_of("w", 700),
    run_of("c", 150, "這一句話沒有空白{}。", ""),
    run_of("i", 40, "1. {}", "\n"),
    "- outer\n" + run_of("n", 30, "  - {}", "\n"),
    "```python\n" + run_of("k", 70, "x = '{}'", "\n") + "\n```",
    "| Heading |\n|---|\n" + run_of("t", 50, "| {} |", "\n"),
    f"<table>{SPANNING}</table>",
    "> " + run_of("b", 40, "{}", "<br>"),
    "Why?\n\n<details class='answer'><summary>Answer</summary>\n\n"
    + run_of("a", 30, "{}", "\n\n")
    + "\n\n</details>",
    r"$$\begin{aligned}" + run_of("m", 30, r"y &= \text{{{}}}", r"\\") + r"\end{aligned}$$",
]
OUTPUT = {"output_type": "stream", "name": "stdout", "text": run_of("o", 120, "{}", "\n")}
WORD = re.compile(r"[a-z]\d+z")
ALL_WORDS = WORD.findall(" ".join([*TALL, OUTPUT["text"]]))

# The words that lie wholly in the window and above the buttons.
SEEN = """() => {
  const walker = document.createTreeWalker(document.querySelector(".deck"), NodeFilter.SHOW_TEXT);
  const floor = document.querySelector(".remote .forward svg").getBoundingClientRect().top;
  const [range, seen] = [document.createRange(), []];
  while (walker.nextNode()) {
    for (const { 0: word, index } of walker.currentNode.data.matchAll(/[a-z]\\d+z/g)) {
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      const { top, right, bottom, height } = range.getBoundingClientRect();
      if (height > 9 && top >= 0 && right <= innerWidth && bottom <= floor) seen.push(word);
    }
  }
  return seen;
}"""
FAULTS = "async () => (await axe.run({preload: false})).violations.map((v) => v.id)"


def made(folder, *cells, options=()):
    (folder / "talk.ipynb").write_text(notebook(*cells), encoding="utf-8")
    fitbook("slides", folder / "talk.ipynb", *options, check=True)
    return folder / "talk.slides.html"


def cell(kind, text):
    return markdown(text, metadata={"slideshow": {"slide_type": kind}})


def visit(page, file, anchor=""):
    page.goto(file.as_uri() + anchor)
    expect(page.locator("output")).to_contain_text("/")


def each_slide(page):
    while True:
        yield
        number, count = page.inner_text("output").split(" / ")
        if number == count:
            return
        page.keyboard.press("PageDown")


@pytest.fixture(scope="module")
def tall(tmp_path_factory):
    cells = [markdown(f"## Part {n}\n\n{text}") for n, text in enumerate(TALL)]
    cells = [markdown("# Tall"), *cells, {"source": "f()", "outputs": [OUTPUT]}]
    return made(tmp_path_factory.mktemp("tall"), *cells, options=["--saved"])


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    return made(
        tmp_path_factory.mktemp("talk"),
        cell("slide", "---\nreadouts: [square]\nsliders:\n  K: [1, 2, 3]\n---\n# Talk"),
        cell("slide", "## 第一\n\nSee [the end](#end)."),
        cell("fragment", "Later."),
        cell("notes", "Speak up."),
        {
            "source": "import matplotlib.pyplot as plt\nK = 1\nsquare = K * K\nplt.plot([0, K]);",
            "metadata": {"slideshow": {"slide_type": "skip"}},
        },
        cell("slide", "## Live\n\n![A line.](explorer:1)"),
        cell("slide", "## End\n\n<details class='answer'><summary>Answer</summary>Yes.</details>"),
    )


@pytest.mark.parametrize("size", [(1280, 720), (360, 700)])
def test_what_is_too_tall_goes_on_to_other_slides(page, tall, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    visit(page, tall)
    seen = []
    for _ in each_slide(page):
        for summary in page.locator("details:not([open]) > summary:visible").all():
            summary.click()
            page.evaluate("new Promise(requestAnimationFrame).then(() => scheduler.yield())")
        seen += page.evaluate(SEEN)
    assert seen == ALL_WORDS


def test_later_slides_keep_their_headings_numbers_and_columns(page, tall):
    visit(page, tall, "#part-3/2")
    item = page.locator("li:visible").first
    assert item.inner_text() == f"i{int(item.get_attribute('value')) - 1}z" != "i0z"
    visit(page, tall, "#part-6/3")
    expect(page.locator("h2:visible, th:visible")).to_have_text(["Part 6", "Heading"])
    visit(page, tall, "#part-7/2")
    for row in page.locator("tr:visible").all_inner_texts():
        assert row.split()[0] == "group"


def test_the_keyboard_alone_gives_a_talk(page, talk):
    visit(page, talk)
    press, number = page.keyboard.press, page.locator("output")
    press("ArrowRight")
    expect(page.get_by_text("Later.")).to_be_hidden()
    with page.expect_popup() as notes:
        press("n")
    expect(notes.value.locator("body")).to_contain_text("Speak up.")
    expect(page.get_by_text("Speak up.")).to_be_hidden()
    press("Space")
    expect(page.get_by_text("Later.")).to_be_visible()
    page.reload()
    expect(number).to_have_text("2 / 4")

    page.get_by_text("the end").press("Enter")
    expect(number).to_have_text("4 / 4")
    press("Tab")
    press("Enter")
    expect(page.get_by_text("Yes.")).to_be_visible()

    press("ArrowLeft")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".readouts dd")).to_have_text("4")
    expect(number).to_have_text("3 / 4")
    press("PageUp")
    expect(page.get_by_text("Later.")).to_be_visible()
    press("f")
    page.wait_for_function("document.fullscreenElement")
    press("Home")
    expect(number).to_have_text("1 / 4")


def test_a_swipe_turns_the_page(browser, talk):
    with browser.new_context(has_touch=True, viewport={"width": 360, "height": 700}) as context:
        visit(page := context.new_page(), talk)
        touch = context.new_cdp_session(page)
        for start, end, expected in [(300, 100, 2), (100, 110, 2), (100, 300, 1)]:
            for kind, xs in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
                points = [{"x": x, "y": 500} for x in xs]
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            expect(page.locator("output")).to_have_text(f"{expected} / 4")


@pytest.mark.parametrize(("scheme", "width"), [("light", 360), ("dark", 1280)])
def test_each_slide_passes_axe_and_loads_nothing(page, talk, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 720})
    page.add_init_script(AXE_SCRIPT)
    faults = []
    page.on("request", lambda request: faults.append(request.url))
    page.on("pageerror", faults.append)
    visit(page, talk)
    for _ in each_slide(page):
        faults += page.evaluate(FAULTS)
    assert faults == [talk.as_uri()]


def test_the_pdf_has_wide_pages_and_every_word_once(browser, tall):
    fitbook("slides", tall.with_name("talk.ipynb"), "--saved", "--out", tall.with_name("x.pdf"))
    reader = PdfReader(tall.with_name("x.pdf"))
    for page in reader.pages:
        assert page.mediabox.width / page.mediabox.height == pytest.approx(16 / 9, rel=1e-3)
    texts = [page.extract_text() for page in reader.pages]
    assert WORD.findall(" ".join(texts)) == ALL_WORDS
    assert all(WORD.search(text) or "f()" in text for text in texts[1:])
    for mark in reader.outline[1]:
        first = next(n for n, text in enumerate(texts) if mark.title in text)
        assert reader.get_destination_page_number(mark) == first


def test_the_command_names_the_pages_that_lack_something(browser, tmp_path):
    log = OUTPUT | {"text": run_of("o", 3000, "{}", "\n")}
    cells = [markdown("# T\n\n## A"), {"source": "f()", "metadata": {"tags": ["hide-input"]}}]
    cells += [markdown("## B"), {"source": "g()", "outputs": [log]}]
    (tmp_path / "talk.ipynb").write_text(notebook(*cells))
    said = fitbook("slides", tmp_path / "talk.ipynb", "--saved", "--out", tmp_path / "x.pdf").stderr
    texts = [page.extract_text() for page in PdfReader(tmp_path / "x.pdf").pages]
    assert WORD.findall(" ".join(texts)) == [f"o{n}z" for n in (*range(200), *range(2800, 3000))]
    gap = next(n for n, text in enumerate(texts, start=1) if "2,600 lines are left out" in text)
    assert "collapsed code or output, on page 2." in said
    assert f"very long output, on page {gap}." in said


def test_printing_from_the_browser_leaves_the_talk_as_it_was(page, talk, tmp_path):
    visit(page, talk, "#end")
    page.pdf(path=tmp_path / "x.pdf", prefer_css_page_size=True)
    texts = [page.extract_text() for page in PdfReader(tmp_path / "x.pdf").pages]
    assert len(texts) == 4
    assert "Later." in texts[1]
    assert "Yes." in texts[3]
    assert "Speak up." not in "".join(texts)
    expect(page.get_by_role("heading")).to_have_text("End")
    expect(page.get_by_text("Yes.")).to_be_hidden()


def test_charts_frames_and_wide_tables_are_on_the_screen_and_in_the_pdf(page, tmp_path):
    chart = {"data": [{"type": "bar", "y": [31, 17]}], "layout": {"title": "Accuracy"}}
    frame = "<p id='p' style='height: 300px'></p><script>p.textContent = 'Drawn'</script>"
    bundles = [{"application/vnd.plotly.v1+json": chart}, {"text/html": frame}]
    outputs = [{"output_type": "display_data", "data": data} for data in bundles]
    rows = [f"| name | {run_of('h', 40, between=' | ')} |", "|---" * 41 + "|"]
    rows.append(f"| row | {run_of('v', 40, between=' | ')} |")
    cells = [markdown("# T\n\n## A"), {"source": "f()", "outputs": outputs}]
    cells.append(markdown("## B\n\n" + "\n".join(rows)))
    visit(page, made(tmp_path, *cells, options=["--saved"]), "#a")
    expect(page.frame_locator(".plotly iframe").locator(".gtitle")).to_be_visible(timeout=30_000)

    made(tmp_path, *cells, options=["--saved", "--out", tmp_path / "x.pdf"])
    text = "\n".join(page.extract_text() for page in PdfReader(tmp_path / "x.pdf").pages)
    assert "Accuracy" in text
    assert "Drawn" in text
    headings, values = (re.findall(rf"^{start} (.*)", text, re.M) for start in ("name", "row"))
    assert len(headings) > 1
    assert " ".join(headings).split() == run_of("h", 40).split()
    assert values == [line.replace("h", "v") for line in headings]
