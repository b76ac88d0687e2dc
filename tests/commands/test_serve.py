import re
import subprocess
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect
from support import COMMAND

expect.set_options(timeout=30_000)


@pytest.fixture
def serve(draft):
    def start():
        command = [*COMMAND, "serve", draft.root, "--port", "0"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        lines = (re.search(r"http://127.0.0.1:(\d+)", line) for line in processes[0].stdout)
        return int(next(filter(None, lines))[1])

    processes = []
    yield start
    for process in processes:
        process.terminate()
        process.communicate()


def test_the_browser_reloads_shows_a_failure_and_recovers(draft, serve, page):
    draft.with_experiment().write("one/en.md", "# One\n\nTotal <%= total %>.")
    page.goto(f"http://127.0.0.1:{serve()}/en/one.html")
    draft.write("one/values.txt", "10 20")
    expect(page.locator("main")).to_contain_text("Total 30.")
    draft.edit("one/experiment.py", "sum(values)", "max(values)")
    expect(page.locator("main")).to_contain_text("Total 20.")
    draft.edit("one/en.md", "Total", "$\\lamda$")
    expect(page.get_by_role("alert")).to_contain_text("en.md:3: Bad TeX")
    draft.edit("one/en.md", "$\\lamda$", "Most")
    expect(page.locator("main")).to_contain_text("Most 20.")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert "fitbook-state" not in (draft.site / "en/one.html").read_text()


def test_a_report_that_starts_broken_recovers(draft, serve, page):
    draft.edit("report.toml", "title", "titel")
    page.goto(f"http://127.0.0.1:{serve()}/")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'title'?")
    draft.edit("report.toml", "titel", "title")
    expect(page.locator("h1")).to_have_text("Home")


def test_only_the_site_is_served(draft, serve):
    port = serve()
    (draft.site / ".git").mkdir()
    (draft.site / ".git/config").write_text("private")
    (draft.site / "link").symlink_to(draft.root / "content")

    def status(path, **headers):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    assert status("/en/") == status("/results.json") == 200
    for path in (
        "/../content/en.md",
        "/%2e%2e/content/en.md",
        "/link/en.md",
        "/.git/config",
        "/static/",
    ):
        assert status(path) == 404
    assert status("/results.json", Host="example.org") == 403


def test_an_experiment_that_writes_beside_itself_is_stopped(draft, serve, page):
    log = "    with params.file.with_name('log').open('a') as log: log.write('.')\n    values = "
    draft.with_experiment().edit("one/experiment.py", "    values = ", log)
    page.goto(f"http://127.0.0.1:{serve()}/en/one.html")
    expect(page.get_by_role("alert")).to_contain_text("log: This file changes during every build")
