"""Each page twice: from disk, light, on a phone; and under a sub-path, dark, on a desktop."""

from collections import Counter

import pytest
from axe_playwright_python.sync_playwright import Axe

WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def faults_of(page, url, home, width):
    faults = []
    page.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("requestfailed", lambda request: faults.append(f"failed: {request.url}"))
    page.on("request", lambda r: r.url.startswith(home) or faults.append(f"outside: {r.url}"))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(url)
    page.evaluate("document.fonts.ready")

    options = {"runOnly": WCAG_AA, "resultTypes": ["violations"]}
    for violation in Axe().run(page, options=options).response["violations"]:
        faults.append(f"{violation['id']}: {violation['nodes'][0]['html'][:200]}")
    ids = Counter(page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)"))
    faults += [f"repeated id: {name}" for name, count in ids.items() if count > 1]
    page.set_viewport_size({"width": 360, "height": 800})
    if overflow := page.evaluate(OVERFLOW):
        faults.append(f"scrolls sideways by {overflow}px")
    return faults


@pytest.mark.parametrize("folder", ["", "en", "zh-Hant", "zh-Hans", "side-by-side", "print"])
@pytest.mark.parametrize("place", ["disk", "hosted"])
def test_every_page_is_sound(browser, book, hosted, folder, place):
    on_disk = place == "disk"
    home = f"{book.as_uri()}/" if on_disk else hosted
    names = [file.relative_to(book).as_posix() for file in sorted((book / folder).glob("*.html"))]
    assert names
    found = {}
    with browser.new_context(color_scheme="light" if on_disk else "dark") as context:
        for name in names:
            if not (on_disk and name == "404.html"):  # only a host ever shows it
                with context.new_page() as page:
                    found[name] = faults_of(page, home + name, home, 360 if on_disk else 1440)
    assert {name: faults for name, faults in found.items() if faults} == {}
