import atexit
import os
import re
import shutil
import tempfile

import pytest
from filelock import FileLock
from hypothesis import settings
from support import ROOT, Draft, fitbook

from generator.pipeline.formats.browser import find_browser

# As the command does. Idle BLAS threads spin, which slows the other workers' tests.
for library in ("OPENBLAS", "MKL", "OMP"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

# Scripts run in this Python, unless FITBOOK_PYTHON names another, and leave the user's cache alone.
for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
    os.environ.pop(name, None)
os.environ["FITBOOK_CACHE"] = tempfile.mkdtemp(prefix="fitbook-tests-")
atexit.register(shutil.rmtree, os.environ["FITBOOK_CACHE"], ignore_errors=True)

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_collection_modifyitems(items):
    """The tests that drive a browser are slow, but for the sweep of the sample."""
    for item in items:
        has_browser = {"browser", "printed"} & {*item.fixturenames}
        drives_browser = has_browser or item.path.parent.name == "browser"
        if drives_browser and item.path.name != "test_every_page.py":
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which the project can't ship. See docs/development.md."""
    if not (folder := os.environ.get("FITBOOK_REFERENCE_DATA")):
        pytest.skip("no reference data: set FITBOOK_REFERENCE_DATA")
    return ROOT / folder


@pytest.fixture
def draft(tmp_path):
    """An English report with one chapter, `one`, that has prose and no experiment."""
    return Draft(tmp_path / "report").started()


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    """The site of the project's own report, as if hosted under /course/."""
    return built_once(tmp_path_factory, "book", ROOT / "content")


@pytest.fixture(scope="session")
def redrawn(tmp_path_factory):
    """The book with a seed for which several of its sentences take their rarer form."""
    return built_once(tmp_path_factory, "redrawn", ROOT / "content", "--seed", 3)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The site of a small report with every template and exhibit, hosted likewise."""
    return built_once(tmp_path_factory, "sample", ROOT / "tests/reports/sample/content")


def built_once(tmp_path_factory, name, content, *options):
    """The first of pytest-xdist's workers to ask builds the site, and the others wait for it."""
    shared = tmp_path_factory.getbasetemp()
    root = (shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared) / name
    with FileLock(root.with_suffix(".lock")):
        if not (root / "built").exists():
            shutil.copytree(content, root / "content", dirs_exist_ok=True)
            for prose in (root / "content").rglob("*.md"):  # so that no browser can leave the site
                text = re.sub(r"\]\(https?://[^)]*\)", "](index.html)", prose.read_text("utf-8"))
                prose.write_text(text, "utf-8")
            if name == "sample":  # its prose serves for both languages
                for english in (root / "content").rglob("en.md"):
                    shutil.copyfile(english, english.with_name("zh-Hant.md"))
            finished = fitbook("build", root, "--base-url", "http://localhost/course", *options)
            assert (finished.returncode, finished.stderr) == (0, "")
            (root / "built").touch()
    return root / "site"


@pytest.fixture(scope="session")
def browser():
    path = find_browser()
    if path is None:
        stop = pytest.fail if os.environ.get("FITBOOK_REQUIRE_BROWSER") else pytest.skip
        stop("Chrome, Edge or Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
