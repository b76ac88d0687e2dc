"""One file in, one page out."""

import json
import re
import subprocess

import pytest
from PIL import Image
from playwright.sync_api import expect
from support import COMMAND, fitbook, words

SCRIPT = """
import matplotlib.pyplot as plt

total = sum(map(int, open("data.txt").read().split()))
plt.plot([1, total])
plt.savefig("line.png")
"""
LOADED_FONTS = """async (math) =>
  (await document.fonts.load(`1em ${getComputedStyle(math).fontFamily}`)).length"""


def built(source, *options):
    finished = fitbook("build", source, *options)
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout


def test_the_page_works_far_from_its_sources(tmp_path, page):
    (tmp_path / "work/templates").mkdir(parents=True)
    (tmp_path / "work/templates/base.html").write_text("Some web application's.")
    (tmp_path / "work/glossary.toml").write_text("not = [toml")
    (tmp_path / "work/data.csv").write_text("1,2")
    Image.new("RGB", (60, 40)).save(tmp_path / "work/my photo.png")
    text = "# Fit\n\nSee $x^2$ and [the data](data.csv).\n\n![A photo](<my photo.png>) Mine."
    (tmp_path / "work/hw.md").write_text(text, "utf-8")
    built(tmp_path / "work/hw.md")
    sent = (tmp_path / "work/hw.html").rename(tmp_path / "sent.html")

    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.goto(sent.as_uri())
    assert (requests, errors, page.title()) == ([sent.as_uri()], [], "Fit")
    assert page.locator("nav, .bar").count() == 0
    assert page.locator("img").evaluate("image => image.naturalWidth") == 60
    assert page.locator("figcaption").inner_text().split() == ["Figure", "1", "Mine."]
    assert page.locator("math").evaluate(LOADED_FONTS) == 1
    with page.expect_download() as download:
        page.get_by_text("the data").click()
    assert download.value.suggested_filename == "data.csv"
    assert download.value.path().read_text("utf-8") == "1,2"


def test_a_script_runs_again_only_when_it_must(tmp_path):
    source, page = tmp_path / "hw.md", tmp_path / "hw.html"
    (tmp_path / "train.py").write_text(SCRIPT, "utf-8")
    (tmp_path / "data.txt").write_text("1 2")
    (tmp_path / "other.md").write_text("Another report.")
    source.write_text("---\nscript: train.py\n---\nIt is <%= total %>.\n\n![A line](figure:line)")
    built(source)
    assert "It is 3." in page.read_text(encoding="utf-8")
    built(tmp_path / "other.md")
    assert "is up to date" in built(source)
    (tmp_path / "data.txt").write_text("1 5")
    built(source)
    assert "It is 6." in page.read_text(encoding="utf-8")
    page.unlink()
    assert "Built" in built(source)


def test_a_notebook_is_its_own_text(tmp_path):
    sources = [("raw", "---\ntitle: Sums\n---"), ("markdown", "We add."), ("code", "6 * 111")]
    cells = [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in sources]
    (tmp_path / "hw.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}), "utf-8")
    built(tmp_path / "hw.ipynb")
    body = (tmp_path / "hw.html").read_text(encoding="utf-8").partition("<body")[2]
    assert all(text in body for text in ("<h1>Sums</h1>", "We add.", "666"))
    assert "title:" not in body


def test_only_our_own_page_is_replaced_unasked(tmp_path):
    source, theirs = tmp_path / "hw.md", tmp_path / "hw.html"
    source.write_text("Mine.")
    theirs.write_text("<html>nbconvert's</html>")
    assert "--out" in fitbook("build", source).stderr
    built(source, "--out", tmp_path / "new/page.html")
    assert theirs.read_text("utf-8") == "<html>nbconvert's</html>"
    assert fitbook("build", source, "--out", source).returncode != 0
    assert source.read_text("utf-8") == "Mine."
    built(source, "--out", theirs)
    assert theirs.read_bytes() == (tmp_path / "new/page.html").read_bytes()


def test_the_preview_follows_the_file_and_serves_nothing_beside_it(tmp_path, page):
    source = tmp_path / "hw.md"
    source.write_text("---\npaper: A9\n---\nFirst.")
    command = [*COMMAND, "serve", str(source), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as preview:
        try:
            address = re.search(r"http://\S+", preview.stdout.readline())[0]
            assert "no paper 'A9'" in preview.stdout.readline()
            source.write_text("Second.")
            page.goto(address)
            expect(page.locator("main")).to_contain_text("Second.", timeout=120_000)
            assert page.request.get(f"{address}hw.md").status == 404
        finally:
            preview.terminate()
    assert not (tmp_path / "hw.html").exists()


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_scripts_front_matter_is_read_as_a_notebooks_and_is_not_shown_as_code(tmp_path, gap):
    front = "# ---\n# title: Fit\n# subtitle: A line\n# author: Lin\n# Room: 101\n# ---\n"
    (tmp_path / "hw.py").write_text(f"{front}{gap}# %%\nprint(6 * 7)\n", "utf-8")
    finished = fitbook("build", tmp_path / "hw.py")
    assert "hw.py:5: 'Room' is not a setting" in finished.stderr
    main = re.search(r"(?s)<main.*</main>", (tmp_path / "hw.html").read_text("utf-8"))[0]
    assert words(main).replace(" ", "") == "FitLinAlineprint(6*7)42"


@pytest.mark.parametrize("opening", ["# ---\n# Step: one\nx = 1\n# ---", "# Step: one"])
def test_a_first_cell_that_is_more_than_front_matter_is_shown(draft, opening):
    assert "# Step: one" in words(draft.with_notebook(opening, "2").text())
