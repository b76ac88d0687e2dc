import json
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner
from numpy.testing import assert_allclose

from generator.commands.cli import fitbook

FORMULA = "price ~ area + year + C(district, Treatment('Centre'))"
TERMS = ["intercept", "area", "year", "district = Hills", "district = Port"]

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def houses(rows=60):
    rng = np.random.default_rng(0)
    district = np.resize(["Port", "Centre", "Hills", "Centre"], rows)
    area, year = rng.uniform(30, 150, rows).round(1), 1960 + np.arange(rows)
    price = 3 * area + year - 40 * (district == "Port") + rng.normal(0, 10, rows)
    columns = {"area": area, "year": year, "district": district, "price": price.round(2)}
    return pd.DataFrame({"id": np.arange(rows) + 1, **columns})


def saved(frame, name="train.csv"):
    frame.to_csv(name, index=False)
    return name


def fit(*arguments, exit_code=0):
    result = CliRunner().invoke(fitbook, ["fit", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def numbers(frame, *arguments):
    output = fit(saved(frame), "--y", "price", *arguments, "--json")
    return json.loads(output, parse_constant=pytest.fail)


def predicted(frame, new, *arguments):
    files = "--predict", saved(new, "new.csv"), "--out", "out.csv"
    return fit(saved(frame), "--y", "price", *files, *arguments), pd.read_csv("out.csv")


def test_longley_has_13_digits_and_its_standard_errors_12(reference_data):
    file = reference_data / "nist" / "longley.csv"
    answer = json.loads((reference_data / "nist" / "answers.json").read_text("utf-8"))["longley"]
    with mpmath.workdps(60):
        rows = [line.split(",") for line in file.read_text("utf-8").split()[1:]]
        X, y = mpmath.matrix([[1, *r[:-1]] for r in rows]), mpmath.matrix([r[-1] for r in rows])
        inverse = (X.T * X) ** -1
        sigma = mpmath.norm(y - X * inverse * X.T * y) / mpmath.sqrt(16 - 7)
        errors = [float(sigma * mpmath.sqrt(inverse[j, j])) for j in range(7)]
    for seed in range(3):
        result = json.loads(fit(file, "--y", "y", "--degree", 1, "--seed", seed, "--json"))
        assert result["terms"] == ["intercept", "x1", "x2", "x3", "x4", "x5", "x6"]
        assert_allclose(result["recommended"]["coefficients"], answer["coefficients"], rtol=1e-13)
        assert_allclose(result["recommended"]["standard_errors"], errors, rtol=1e-12)


def test_degree_1_is_ordinary_least_squares_in_the_files_own_units():
    result, theirs = numbers(houses(), "--degree", 1), smf.ols(FORMULA, houses()).fit()
    order = [0, 3, 4, 1, 2]  # statsmodels lists the categories first
    (only,) = result["fits"]
    assert (result["terms"], result["baselines"]) == (TERMS, ["district = Centre"])
    assert_allclose(only["coefficients"], theirs.params.iloc[order])
    assert_allclose(only["standard_errors"], theirs.bse.iloc[order])
    ends = [[one["low"], one["high"]] for one in result["estimates"]]
    assert_allclose(ends, theirs.conf_int().iloc[order])
    assert result["r_squared"] == pytest.approx(theirs.rsquared)


def test_the_summary_says_what_was_used_and_what_it_assumes():
    frame = houses().assign(city="Taipei")
    output = fit(saved(frame), "--y", "price")
    for words in [
        "id (an identifier)",
        "city (a constant)",
        "price against 3 columns: 60 rows",
        "the mean",
        "Recommended: degree 1, λ = 0.",
        "baseline: district = Centre",
        "assume that this model is right",
    ]:
        assert words in output


def test_x_repeats_and_ignore_leaves_out():
    assert numbers(houses(), "--x", "year", "--x", "area")["terms"][1:3] == ["year", "area"]
    assert numbers(houses(), "--ignore", "year", "--degree", 1)["terms"] == TERMS[:2] + TERMS[3:]
    assert numbers(houses(), "--x", "district")["terms"] == TERMS[:1] + TERMS[3:]
    assert "equation" in numbers(houses(), "--ignore", "year", "--ignore", "district")


@pytest.mark.parametrize(("rows", "degrees"), [(60, [1, 2, 3]), (11, [1, 2]), (9, [1])])
def test_degrees_go_as_far_as_the_rows_allow(rows, degrees):
    assert numbers(houses(rows))["degrees"] == degrees


def test_a_curve_is_found_and_every_fit_names_its_terms():
    result = numbers(houses().assign(price=lambda f: f.price + (f.area - 90) ** 2 / 10))
    assert result["terms"] == [*TERMS, "area²", "year²"]
    assert all(len(one["terms"]) == len(one["coefficients"]) for one in result["fits"])
    assert result["costs"][0]["name"] == "area"


def test_a_penalised_fit_has_intervals_only_for_its_predictions():
    output, found = predicted(houses(), houses(4), "--degree", 1, "--lambda", 5)
    assert "This fit is penalised" in output
    assert "95%" not in output
    assert list(found) == ["id", "price", "price_low", "price_high", "extrapolates", "new_category"]


@pytest.mark.parametrize("options", [(), ("--degree", 1, "--lambda", 3)])
def test_no_prediction_depends_on_units_or_the_order_of_columns(options):
    frame = houses().assign(age=lambda f: 2030 - f.year)
    moved = frame.assign(area=frame.area * 10_000, year=frame.year - 1911).iloc[:, ::-1]
    before, after = (predicted(one, one, *options)[1].price for one in (frame, moved))
    assert_allclose(after, before, rtol=1e-10)


def test_redundant_columns_are_named_and_not_fatal():
    frame = houses().assign(age=lambda f: 2030 - f.year, ping=lambda f: (f.area / 3.3058).round(1))
    output = fit(saved(frame), "--y", "price")
    assert "Redundant: year, age." in output
    assert "Nearly redundant: area, ping." in output
    assert {cost["name"]: cost["rise"] for cost in numbers(frame)["costs"]}["age"] == 0


def test_a_constant_that_is_asked_for_by_name_is_left_out():
    frame = houses().assign(floors=2)
    output, found = predicted(frame, frame, "--x", "floors", "--x", "area", "--x", "year")
    assert "floors (a constant)" in output
    assert found.price.notna().all()


def test_more_columns_than_rows_is_not_taken_for_an_exact_fit():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(15, 41))).add_prefix("gene")
    frame = frame.rename(columns={"gene40": "price"})
    result = numbers(frame, "--degree", 1)
    assert result["recommended"]["least_norm"]
    assert not (result["is_exact"] or result["beats_mean"] or result["has_intervals"])
    assert "no better than the mean" in fit("train.csv", "--y", "price")


def test_each_row_of_a_file_gets_its_prediction_in_order():
    new = houses(5).drop(columns="price").assign(id=["e", "007", "c", "b", "a"])
    new.loc[1, "area"], new.loc[2, "district"], new.loc[3, "year"] = np.nan, "Moon", 2100
    output, found = predicted(houses(), new, "--degree", 1)
    theirs = smf.ols(FORMULA, houses()).fit().get_prediction(new.dropna().replace("Moon", "Centre"))
    expected = theirs.summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]]
    assert found.id.tolist() == ["e", "007", "c", "b", "a"]
    complete, widths = found.drop(1), found.price_high - found.price_low
    assert_allclose(complete[["price", "price_low", "price_high"]], expected)
    assert complete.extrapolates.tolist() == [False, False, True, False]
    assert complete.new_category.tolist() == [False, True, False, False]
    filled = new.fillna({"area": houses().area.mean()})[1:2]
    assert found.price[1] == pytest.approx(smf.ols(FORMULA, houses()).fit().predict(filled)[1])
    assert widths[1] > 5 * widths[0]  # area says most of what there is to say
    assert "Predicted despite a missing value: 1 row, lacking area (1)." in output
    assert "a category of district that the table never had: 1 row." in output


@pytest.mark.parametrize("x", [("--x", "area"), ()])
def test_a_file_with_no_complete_row_still_gets_answers(x):
    _, found = predicted(houses(), houses(3).assign(area=np.nan), *x)
    assert found.id.tolist() == [1, 2, 3]
    assert found.price.between(houses().price.min(), houses().price.max()).all()


def test_one_column_predicts_a_file_too():
    _, found = predicted(houses(), houses(4), "--x", "area", "--degree", 1)
    expected = smf.ols("price ~ area", houses()).fit().get_prediction(houses(4)).conf_int(obs=True)
    assert_allclose(found[["price_low", "price_high"]], expected)


def test_a_bare_file_has_two_columns_and_the_output_still_warns():
    output, found = predicted(houses(), houses(4).assign(year=2100), "--bare")
    assert list(found) == ["id", "price"]
    assert "not to be relied on: 4 rows." in output


def test_prices_read_in_full():
    frame = houses().assign(price=lambda f: 1_234_567 + 250_000 * f.area)
    output = fit(saved(frame), "--y", "price", "--x", "area", "--degree", 1)
    assert "price = 1234567 + 250000·area" in output
    assert output.split("intercept")[1].split()[:3] == ["1234567", "area", "250000"]


def test_the_plot_of_many_columns():
    fit(saved(houses()), "--y", "price", "--plot", "a.png")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        ("--x area --x year", 2, "--y or --class"),
        ("--y price --predict new.csv", 2, "also give --out"),
        ("--y price --out a.csv", 2, "one --predict FILE"),
        ("--y price --predict gone.csv --out a.csv", 2, "no file 'gone.csv'"),
        ("--y price --predict new.csv --out new.csv", 2, "That is the data file"),
        ("--y price --predict new.csv --out train.csv", 2, "That is the data file"),
        ("--y price --predict new.csv --out a.xlsx", 2, "written as CSV"),
        ("--y price --class district", 2, "don't go with --class"),
        ("--y price --predict 3", 1, "Put the rows in a file"),
        ("--y price --degree 11", 1, "the highest degree is 10"),
        ("--y price --x area --x owner", 1, "'owner' is different in every row"),
    ],
)
def test_a_request_without_an_answer_says_why(arguments, exit_code, message):
    saved(houses(3), "new.csv")
    file = saved(houses().assign(owner=lambda f: "no. " + f.id.astype(str) + "b"))
    assert message in fit(file, *arguments.split(), exit_code=exit_code)


def test_too_many_terms_are_refused():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 103))).add_prefix("x")
    output = fit(saved(frame), "--y", "x0", "--degree", 10, exit_code=1)
    assert "1,020 terms" in output
