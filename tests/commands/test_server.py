import shutil
import threading

import pytest
from playwright.sync_api import expect

from generator.commands.preview.server import PreviewServer

expect.set_options(timeout=30_000)


@pytest.fixture
def server(draft):
    with PreviewServer(draft.site, 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.address = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


def test_a_page_that_is_not_there_says_why(draft, server, page):
    heading = page.locator("h1")
    page.goto(f"{server.address}/en/one.html")
    expect(heading).to_have_text("The site is being built")
    server.progress = "Running one for 12 s"
    expect(page.get_by_role("timer")).to_have_text("Running one for 12 s")

    server.announce("en.md:3: <b> is wrong")
    expect(heading).to_have_text("The build failed")
    expect(page.get_by_role("alert")).to_have_text("en.md:3: <b> is wrong")
    expect(page.get_by_role("timer")).to_have_count(0)

    draft.build()
    server.announce()
    expect(heading).to_have_text("One")
    page.goto(f"{server.address}/en/two.html")
    expect(heading).to_have_text("There is no such page")
    shutil.rmtree(draft.site)
    page.reload()
    expect(heading).to_have_text("The site was deleted")


def test_a_folder_without_its_slash_leads_to_its_index(draft, server, page):
    draft.build()
    page.goto(f"{server.address}/en")
    expect(page).to_have_url(f"{server.address}/en/")
    expect(page.locator("h1")).to_have_text("Home")


def test_a_lone_page_is_served_without_its_neighbours(draft, server, page):
    draft.build()
    server.show({"index.html": b"<h1>Homework</h1>"}, [])
    page.goto(server.address)
    expect(page.locator("h1")).to_have_text("Homework")
    for path in ("results.json", "%2e%2e/content/en.md"):
        assert page.request.get(f"{server.address}/{path}").status == 404
