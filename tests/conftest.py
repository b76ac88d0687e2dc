import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from support import ROOT, Draft, fitbook

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which the project can't ship. See docs/development.md."""
    folder = Path(os.environ.get("FITBOOK_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set FITBOOK_REFERENCE_DATA")
    return folder


@pytest.fixture
def draft(tmp_path):
    """An English report with one chapter, `one`, that has prose and no experiment."""
    return Draft(tmp_path / "report").started()


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    """The site of the project's own report, as if hosted under /course/."""
    root = tmp_path_factory.mktemp("book")
    shutil.copytree(ROOT / "content", root / "content")
    finished = fitbook("build", root, "--base-url", "https://example.org/course")
    assert (finished.returncode, finished.stderr) == (0, "")
    return root / "site"


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        stop = pytest.fail if os.environ.get("FITBOOK_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
