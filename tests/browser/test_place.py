"""Moving between languages and views keeps the reader where they were."""

import pytest
from playwright.sync_api import expect
from support import Draft

expect.set_options(timeout=30_000)

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    def section(title, sentence):
        paragraphs = [f"P{n}. " + sentence * (3 + n % 5) for n in range(30)]
        return "\n\n".join([f"## {title}", *paragraphs, "[](index.html)"])

    draft = Draft(tmp_path_factory.mktemp("place")).started()
    draft.in_chinese_too(section("Long", "A long English sentence. "), section("長", "短句。"))
    draft.build()
    return draft.site.as_uri()


def read(element):
    element.evaluate("e => scrollBy(0, e.getBoundingClientRect().top + 10 - innerHeight / 3)")


def is_being_read(page, text):
    at_eye_level = "document.elementFromPoint(innerWidth / 2, innerHeight / 3)?.textContent"
    page.wait_for_function(f"text => {at_eye_level}.startsWith(text)", arg=text)


def test_another_language_or_view_opens_at_the_same_paragraph(site, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/en/one.html")
    read(page.get_by_text("P17."))
    page.get_by_role("link", name="繁體中文").click()
    is_being_read(page, "P17. 短句")
    expect(page).to_have_url(f"{site}/zh-Hant/one.html#long")

    page.get_by_role("button", name="目錄").click()
    page.get_by_role("link", name="並排對照").click()
    is_being_read(page, "P17. A long")

    read(page.get_by_text("P9. 短句"))  # on a phone, this lies below all of the English
    page.get_by_role("link", name="English").click()
    is_being_read(page, "P9. A long")


def test_an_open_answer_stays_open_in_every_view(book, page):
    def opened():
        page.wait_for_function("document.readyState === 'complete' && !location.search")
        return answers.evaluate_all("all => all.map(answer => answer.open)")

    answers = page.locator("details.answer")
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto((book / "zh-Hant/sample-size.html").as_uri())
    answers.nth(1).locator("summary").click()
    page.get_by_role("link", name="並排對照").click()
    assert opened() == [False, True, False] * 2

    answers.nth(5).locator("summary").click()  # the third, in Chinese
    page.get_by_role("link", name="繁體中文").click()
    assert opened() == [False, True, True]


def test_a_term_opens_at_its_explanation(book, page):
    page.goto((book / "en/terms.html").as_uri())
    page.get_by_role("row", name="central limit theorem").get_by_role("link").click()
    expect(page.locator("strong", has_text="central limit theorem")).to_be_in_viewport()


def test_side_by_side_changes_its_second_language_and_keeps_its_links(site, page):
    page.goto(f"{site}/side-by-side/one.html")
    page.get_by_role("link", name="简体中文").click()
    expect(page).to_have_url(f"{site}/side-by-side/one.zh-Hans.html")
    page.locator(".pair").get_by_role("link", name="首页").click()
    expect(page).to_have_url(f"{site}/side-by-side/index.zh-Hans.html")


@pytest.mark.parametrize("chapter", ["weight-decay", "cross-validation"])
def test_an_explorer_stays_in_view_with_its_settings(book, page, chapter):
    page.set_viewport_size(PHONE)
    page.goto((book / f"en/{chapter}.html").as_uri())
    explorer = page.locator("[data-explorer]").first
    settings = "controls => controls.map(control => control.value)"
    controls, readout = explorer.locator("[data-control]"), explorer.locator("dd").last
    read(explorer)
    before = readout.inner_text()
    for control in controls.all():
        control.press("Enter" if control.get_attribute("type") == "button" else "End")
    expect(explorer).not_to_have_attribute("aria-busy", "true")
    expect(readout).not_to_have_text(before)
    chosen, shown = controls.evaluate_all(settings), readout.inner_text()

    page.get_by_role("link", name="繁體中文").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hant")
    expect(readout).to_have_text(shown)
    assert controls.evaluate_all(settings) == chosen
    expect(controls.first).to_be_in_viewport()


def test_a_figure_is_saved_from_disk_without_leaving_the_page(book, page):
    page.goto(address := (book / "zh-Hant/sine-fit.html").as_uri())
    with page.expect_download() as download:
        page.get_by_role("link", name="SVG").first.click()
    published = book / "zh-Hant/sine-fit" / download.value.suggested_filename
    assert download.value.path().read_bytes() == published.read_bytes()
    assert page.url == address
