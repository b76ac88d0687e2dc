"""The project's own report, as a whole."""

import csv
import gzip
import json
import re
import shutil
from urllib.parse import unquote, urldefrag, urljoin
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from support import ROOT, fitbook, snapshot

from generator.commands.cli import fitbook as cli

HOMEWORK = [
    "linear-data",
    "linear-fit",
    "polynomial-fit",
    "sine-fit",
    "sample-size",
    "weight-decay",
]
BASE = "http://localhost/course/"


@pytest.fixture(scope="module")
def pages(book):
    return {name: data.decode() for name, data in snapshot(book).items() if name.endswith(".html")}


@pytest.mark.slow
def test_the_same_inputs_give_the_same_bytes_in_any_directory(book, tmp_path):
    root = tmp_path / "另一個 folder"
    shutil.copytree(book.with_name("content"), root / "content")
    (root / "matplotlibrc").write_text("lines.dashed_pattern: 1, 9")
    fitbook("build", "--base-url", BASE, cwd=root, check=True)
    first, second = snapshot(book), snapshot(root / "site")
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


def test_every_link_and_asset_exists(book, pages):
    ids = {name: set(re.findall(r' id="([^"]*)"', html)) for name, html in pages.items()}
    for name, html in pages.items():
        for address in set(re.findall(r' (?:href|src)="([^"]*)"|url\((#[^)]*)\)', html)):
            url, anchor = urldefrag(urljoin(BASE + name, "".join(address)))
            if url.startswith(BASE):
                path = unquote(url.removeprefix(BASE).partition("?")[0]) or "index.html"
                assert (book / path).is_file(), (name, address)
                assert not anchor or unquote(anchor) in ids[path], (name, address)


def test_no_page_exceeds_150_kb_with_all_it_loads(book, pages):
    for name, html in pages.items():
        assets = re.findall(
            r'<(?:script|link rel="stylesheet"|img)[^>]* (?:src|href)="([^"]*)"', html
        )
        paths = [name, *(urljoin(BASE + name, asset).removeprefix(BASE) for asset in assets)]
        size = sum(len(gzip.compress((book / path).read_bytes(), 6)) for path in paths)
        assert size < 150_000 or name.startswith("print/"), name


def test_no_placeholder_is_left_and_every_svg_is_well_formed(book):
    for name, data in snapshot(book).items():
        if name.endswith((".html", ".svg", ".csv", ".js", ".json")):
            left = re.search(
                "[\ufdd0-\ufdd3\U00100000-\U0010fffd\x02]|\\\\ufdd|&lt;%", data.decode()
            )
            assert left is None, name
        if name.endswith((".svg", ".xml")):
            ElementTree.fromstring(data)


def test_no_page_shows_its_tags_as_text(pages):
    assert [name for name, html in pages.items() if "&lt;sup&gt;" in html] == []


def test_the_penalty_is_not_shown_before_its_chapter(pages):
    assert "λ" not in pages["en/linear-fit.html"]
    assert "XᵀX + λI" in pages["en/weight-decay.html"]


def test_no_page_shows_a_missing_value(pages):
    for name, html in pages.items():
        assert not re.search(
            r"\b(nan|NaN|inf|None(?! of))\b", re.sub("<pre.*?</pre>", "", html, flags=re.S)
        ), name
    assert sum(pages[f"zh-Hant/{slug}.html"].count('.svg" download') for slug in HOMEWORK) == 23


def test_datasets_download_bit_for_bit(book):
    chapters = json.loads((book / "results.json").read_bytes())["chapters"]
    for slug in HOMEWORK:
        for name, dataset in chapters[slug]["datasets"].items():
            rows = list(
                csv.DictReader((book / "data" / slug / f"{name}.csv").read_text("utf-8").split())
            )
            assert {column: [float(row[column]) for row in rows] for column in dataset} == dataset


def test_every_view_of_a_chapter_offers_its_datasets(book, pages):
    for file in book.glob("data/*/*"):
        slug = file.parent.name
        for view in f"en/{slug}.html", f"side-by-side/{slug}.html", "print/en.html":
            assert f'href="../data/{slug}/{file.name}"' in pages[view]


@pytest.mark.parametrize("code", ["en", "zh-Hant", "zh-Hans"])
def test_every_term_links_to_where_it_is_explained(pages, code):
    rows = re.findall(r'<tr id="term-(.*?)">(.*?)</tr>', pages[f"{code}/terms.html"], re.S)
    link = r'href="([\w-]+)\.html[^"#]*#([\w-]+)"'
    places = {term: re.findall(link, row) for term, row in rows}
    assert [term for term, found in places.items() if not found] == []
    # Each of these is used before the section that explains it, or shares its name with another.
    assert places["Gaussian-distribution"] == [("foundations", "gaussian")]
    assert places["eigenvalue"] == [("foundations", "covariance")]
    assert places["bias-(of-an-estimator)"] == [("bias-variance", "redraws")]
    assert places["bias-term"] == [("gradient-descent", "three-steps")]


def test_a_term_that_no_chapter_sets_apart_links_to_its_first_use(draft):
    draft.write("glossary.toml", '[terms]\nnorm = ["範數", "范数"]\n')
    for last, anchor in ("A norm.", "b"), ("*Norms* are lengths.", "c"):
        draft.shows(f"## A\n\nNormal.\n\n## B\n\nThe norm.\n\n## C\n\n{last}")
        assert f'"one.html?mark=norm#{anchor}"' in (draft.site / "en/terms.html").read_text("utf-8")


def test_hosted_pages_name_their_absolute_addresses(book, pages):
    page = pages["zh-Hant/sine-fit.html"]
    assert f'<link rel="canonical" href="{BASE}zh-Hant/sine-fit.html">' in page
    assert f'hreflang="zh-Hans" href="{BASE}zh-Hans/sine-fit.html"' in page
    assert f'<meta property="og:url" content="{BASE}zh-Hant/sine-fit.html">' in page
    listed = {url.text for url in ElementTree.parse(book / "sitemap.xml").findall(".//{*}loc")}
    assert listed == {BASE} | {BASE + name for name in pages if name.startswith(("en/", "zh-"))}


def test_simplified_pages_keep_none_of_taiwans_terms(pages):
    taiwans = "变异数|杂讯|概似|贝氏|范式|机率|资料|乱数|程式|回圈|最小平方|「"
    taiwans += "|条公式|函数库|颗.?球|等候时间|流失|评断|条数加权"
    for name, html in pages.items():
        if name.startswith("zh-Hans/") and name != "zh-Hans/terms.html":
            assert re.findall(taiwans, html) == [], name


@pytest.mark.slow
def test_run_gives_the_homeworks_file_names(tmp_path):
    for slug in HOMEWORK:
        result = CliRunner().invoke(cli, ["run", slug, "--out", tmp_path, "--report", ROOT])
        assert result.exit_code == 0
    fits = ["2_linear", "4-1_linear", "6_lambda0"]
    fits += [f"{n}_polynomial_deg{d}" for n in ("3", "4-2") for d in (5, 10, 14)]
    fits += [f"5_polynomial_deg14_m{m}" for m in (10, 80, 320)]
    fits += [f"6_lambda{penalty}_m" for penalty in (0.001, 1, 1000)]
    names = [f"{n}_dataset" for n in "12346"] + [f"5_dataset_m{m}" for m in (10, 80, 320)]
    names += [f"{fit}_fitting_plot" for fit in fits]
    assert {file.name for file in tmp_path.glob("*.png")} == {f"Problem{n}.png" for n in names}
    assert (tmp_path / "sine-320.csv").is_file()
    assert "0.001/m" in result.output
