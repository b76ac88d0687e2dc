"""The chapters that fit a user's file, with the starter prose, on their pages."""

import html
import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT, snapshot

from generator.experiments import regression
from generator.project.settings import convert

RNG = np.random.default_rng(0)
AREA = RNG.uniform(30, 150, 40).round(5)
DISTRICT = np.resize(["Port", "Centre", "Hills", "Centre"], 40)
PRICE = (3 * AREA - 40 * (DISTRICT == "Port") + RNG.normal(0, 10, 40)).round(5)
HOUSES = {"area": AREA, "district": DISTRICT, "price": PRICE}
WORDS = """
area = "坪數"
district = "行政區"
price = "總價"
Port = "港區"
Centre = "中區"
Hills = "山區"
"""


def chapter(draft, starter, columns, data, settings="", header=True):
    draft.in_chinese_too()
    folder = draft.root / "content" / "one"
    shutil.copytree(ROOT / "templates" / "starter" / starter, folder, dirs_exist_ok=True)
    rows = [columns] * header + list(zip(*columns.values(), strict=True))
    draft.write("one/houses.csv", "\n".join(",".join(map(str, row)) for row in rows))
    kind = (folder / "chapter.toml").read_text("utf-8")
    draft.write("one/chapter.toml", f'{kind}{settings}\n[data]\nfile = "houses.csv"\n{data}\n')
    return draft


def words(draft, language):
    """What a reader sees of the chapter, its title and the text in its figures included."""
    body = draft.text(language)
    page = (draft.site / language / "one.html").read_text(encoding="utf-8")
    title = re.search(r"<h1.*?</h1>", page, re.S)[0]
    return html.unescape(re.sub(r"<[^>]*>", "", title + body))


BOTH = [("data", 'x = "area"\ny = "price"'), ("regression", 'y = "price"')]


@pytest.mark.parametrize(("starter", "data"), BOTH)
def test_names_are_translated_everywhere_and_take_no_spaces_in_chinese(draft, starter, data):
    chapter(draft, starter, HOUSES, data).write("one/zh-Hant.toml", WORDS)
    english, chinese = words(draft, "en"), words(draft, "zh-Hant")
    assert "we choose the lowest degree, and then the least λ" in english
    assert "assume that the chosen model is right" in english
    assert not re.search("area|district|price|Port|Centre|intercept", chinese)
    assert "總價" in chinese
    assert not re.search("[一-鿿] (總價|坪數)|(總價|坪數) [一-鿿]", chinese)


@pytest.mark.parametrize(("starter", "data"), [("data", ""), ("regression", 'y = "2"')])
def test_columns_without_names_are_numbered_in_chinese(draft, starter, data):
    chapter(draft, starter, {"area": AREA, "price": PRICE}, data, header=False)
    assert "column 2" in words(draft, "en")
    assert "column" not in words(draft, "zh-Hant")


@pytest.mark.parametrize(("starter", "data"), BOTH)
def test_the_rows_are_published_only_on_request(draft, starter, data):
    def published():
        draft.build()
        everything = b"".join(snapshot(draft.site).values())
        return sum(str(value).encode() in everything for value in [*AREA, *PRICE])

    chapter(draft, starter, HOUSES, data)
    assert published() <= 4  # the ends of each column's range
    draft.edit("one/chapter.toml", "[data]", "[data]\npublish = true")
    assert published() == 80


@pytest.mark.parametrize(
    ("columns", "settings", "sentence"),
    [
        (HOUSES, "lambdas = [5]\ndegrees = [2]", "This fit is penalised"),
        (HOUSES | {"twice": 2 * AREA}, "", "Some columns are redundant: area and twice."),
        (HOUSES | {"price": 2 * AREA}, "", "predicts every one of them exactly"),
        (HOUSES | {"price": 0 * AREA}, "degrees = [0, 1]", "nothing to explain"),
        ({f"x{j}": RNG.normal(size=8) for j in range(12)} | {"price": PRICE[:8]}, "", "12 other"),
    ],
    ids=["penalised", "redundant", "exact", "constant", "wide"],
)
def test_the_prose_suits_awkward_tables(draft, columns, settings, sentence):
    assert sentence in words(chapter(draft, "regression", columns, 'y = "price"', settings), "en")


def test_the_settings_choose_the_columns(draft):
    chapter(draft, "regression", HOUSES, 'y = "price"\nx = ["district"]').build()
    (file,) = draft.site.rglob("results.json")
    result = json.loads(file.read_text(encoding="utf-8"))["chapters"]["one"]
    means = {name: PRICE[name == DISTRICT].mean() for name in ("Centre", "Hills", "Port")}
    assert result["terms"] == ["intercept", "district = Hills", "district = Port"]
    assert result["fits"][0]["coefficients"] == pytest.approx(
        [means["Centre"], means["Hills"] - means["Centre"], means["Port"] - means["Centre"]]
    )
    draft.edit("one/chapter.toml", 'x = ["district"]', 'ignore = ["district"]')
    assert "Columns not used: district (ignored)." in words(draft, "en")


@pytest.mark.parametrize(("starter", "data"), BOTH)
def test_a_constant_is_not_said_to_be_shrunk(draft, starter, data):
    english = words(chapter(draft, starter, HOUSES, data, "lambdas = [5]\ndegrees = [0]"), "en")
    assert "degree 0" in english
    assert "shrunk" not in english


def test_the_chapter_says_what_it_went_without_and_what_decides_it(draft):
    area = ["", "", *AREA[2:-1], -999]
    columns = {"patient_id": np.arange(40) // 2, "note": "x" * 40} | HOUSES | {"area": area}
    chapter(draft, "regression", columns, 'y = "price"')
    english, chinese = words(draft, "en"), words(draft, "zh-Hant")
    for sentence in [
        "Left out: 2 of the 40 rows, for a missing value in area (2).",
        "Columns not used: patient_id (an identifier), note (a constant).",
        "In row 41, area is −999, which may mark a missing value.",
        "Rows with the same patient_id stay on one side",
        "The effect of each column",
    ]:
        assert sentence in english
    assert "第 41 列的 area 是 −999" in chinese


def test_a_chapter_on_dates_speaks_of_forecasts(draft):
    days = np.datetime64("2026-01-01") + np.arange(40)
    chapter(draft, "data", {"day": days, "price": PRICE.cumsum()}, "")
    assert "repeating the last value misses by" in words(draft, "en")
    assert "shuffled into" not in words(draft, "en")
    assert "沿用最後一個值" in words(draft, "zh-Hant")


def test_each_curve_is_its_columns_whole_effect(tmp_path):
    year = np.resize(np.arange(1970.0, 1983), 40)
    frame = pd.DataFrame(HOUSES | {"year": year, "price": AREA + (year - 1976) ** 3})
    frame.to_csv(tmp_path / "t.csv", index=False)
    params = convert({"data": {"file": "t.csv", "y": "price"}}, regression.Params, tmp_path)
    x, y = dict(regression.figures(regression.run(params, 0)))["effect-1"].lines[-1].get_data()
    assert y == pytest.approx((x - 1976) ** 3 + AREA.mean())


@pytest.mark.parametrize("data", ['source = "sine"', 'data.file = "t.csv"'])
def test_an_empty_list_of_degrees_is_blamed_on_the_setting(draft, data):
    draft.write("one/t.csv", "x,y\n1,2\n2,3\n3,5\n")
    draft.write("one/chapter.toml", f'experiment = "polynomial"\ndegrees = []\n{data}')
    message = draft.error("![A fit.](figure:fit-*)\nA fit.")
    assert message.startswith("one/chapter.toml:2") and "degrees" in message


def test_a_chapter_whose_residuals_drift_says_why_it_forecasts(draft):
    days, area = np.datetime64("2026-01-01") + np.arange(120), np.resize(AREA, 120)
    price = area + 50 * np.sin(np.arange(120) / 4)
    chapter(draft, "regression", {"day": days, "area": area, "price": price}, 'y = "price"')
    assert "The residuals drift with day" in words(draft, "en")
    assert "漂移" in words(draft, "zh-Hant")
