import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from support import COMMAND

from generator.commands.cli import fitbook

NIST = ["norris", "pontius", "filip", *(f"wampler{number}" for number in range(1, 6))]
X = np.arange(40.0)
Y = np.sin(X / 7) + np.random.default_rng(0).normal(0, 0.1, len(X))

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def table(x=X, y=Y, header="x,y"):
    rows = [f"{a},{b}" for a, b in zip(x, y, strict=True)]
    Path("table.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return "table.csv"


def fit(*arguments, exit_code=0):
    result = CliRunner().invoke(fitbook, ["fit", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def numbers(*arguments):
    return json.loads(fit(*arguments, "--json"), parse_constant=pytest.fail)


def tried(result):
    return [(one["degree"], one["lambda"]) for one in result["fits"]]


def errors(result):
    return [[one["train_mse"], *one["cv_mse"]] for one in result["fits"]]


def as_printed(output, x):
    """Work the equation out from its printed digits, as someone who copied it would."""
    code = "\n".join(line for line in output.splitlines() if line[:4] in ("t = ", "y = "))
    code = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", code.replace("×10", "*10.0"))
    names = {"x": x}
    exec(code.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹·−", "-0123456789*-")), names)
    return names["y"]


def as_code(result, x):
    names = {"x": x}
    exec("{t}\n{y}".format(**result["equation"]), names)
    return names["y"]


@pytest.mark.parametrize("name", NIST)
def test_nist_coefficients_have_13_digits_at_any_fold_seed(reference_data, name):
    answer = json.loads((reference_data / "nist" / "answers.json").read_text("utf-8"))[name]
    arguments = [reference_data / "nist" / f"{name}.csv", "--x", "x", "--y", "y"]
    for seed in range(3):
        (only,) = numbers(*arguments, "--degree", answer["degree"], "--seed", seed)["fits"]
        assert_allclose(only["coefficients"], answer["coefficients"], rtol=1e-13)


def test_what_is_tried():
    result = numbers(table())
    penalties = [0, 1e-4, 1e-3, 0.01, 0.1, 1, 10]
    assert tried(result) == [(degree, one) for degree in range(1, 15) for one in penalties]
    assert result["datasets"] == {"data": {"x": X.tolist(), "y": Y.tolist()}}
    assert tried(numbers(table(), "--degree", 3, "--degree", 3)) == [(3, 0)]
    assert tried(numbers(table(), "--degree", 3, "--lambda", 2)) == [(3, 2)]
    assert numbers(table(X[:6], Y[:6]))["degrees"] == [1, 2, 3]


def test_the_recommendation_is_the_simplest_within_one_standard_error():
    result = numbers(table())
    folds = dict(zip(tried(result), np.array(errors(result))[:, 1:], strict=True))
    best = min(folds.values(), key=np.mean)
    bar = best.mean() + best.std(ddof=1) / np.sqrt(5)
    degree, penalty = min((d, p) for (d, p), mse in folds.items() if mse.mean() <= bar)
    assert f"Recommended: degree {degree}, λ = {penalty:g}." in fit(table())


def test_lambda_acts_on_x_mapped_to_plus_or_minus_one_and_spares_the_intercept():
    powers = np.vander(np.linspace(-1, 1, len(X)), 5, increasing=True)[:, 1:]
    result = numbers(table(X + 1990), "--degree", 4, "--lambda", 2)
    assert_allclose(as_code(result, X + 1990), Ridge(2).fit(powers, Y).predict(powers), 1e-7)


@pytest.mark.parametrize(
    "x",
    [X + 1990, 1.7e9 + 60 * X, X * 1e-9, -X, np.datetime64("2026-01-01") + np.arange(40)],
    ids=["years", "Unix times", "nanometres", "reversed", "dates"],
)
def test_the_origin_and_units_of_x_change_nothing(x):
    plain, moved = numbers(table()), numbers(table(x), "--group", "")
    assert_allclose(errors(moved), errors(plain), rtol=1e-8)
    for key in "degree", "lambda":
        assert moved["recommended"][key] == plain["recommended"][key]


@pytest.mark.parametrize("degree", [0, 3, 14, 30])
@pytest.mark.parametrize(
    "x",
    [1.7e9 + 60 * X, X * 1e-9, np.exp(X / 2), X // 10],
    ids=["Unix times", "nanometres", "bunched", "repeated"],
)
def test_the_equation_as_printed_gives_the_fitted_values(x, degree):
    arguments = table(x), "--degree", degree
    result = numbers(*arguments, *(f"--predict={value}" for value in x))
    fitted = [one["y"] for one in result["predictions"]]
    assert_allclose(as_code(result, x), fitted, atol=1e-7)
    assert_allclose(as_printed(fit(*arguments), x), fitted, atol=2e-4)  # y spans about 2


@pytest.mark.parametrize(
    ("y", "equation"),
    [
        (0.938 * X - 96.6, "weight = −96.6 + 0.938·height"),
        (5 - 2.5 * X**2, "weight = 5 − 2.5·height²"),
        (0 * X, "weight = 0"),
    ],
)
def test_the_equation_is_in_the_users_own_words_where_it_can_be(y, equation):
    assert f"\n{equation}\n" in fit(table(X, y, "height,weight"))


def test_the_equation_uses_t_where_powers_of_x_cancel():
    arguments = table(1.7e9 + 60 * X), "--degree", 3
    assert "\nt = (x - 1700001170)/1170\n" in fit(*arguments)
    assert numbers(*arguments)["equation"]["plain"] is None


@pytest.mark.parametrize(
    "y",
    [  # The first and third sets of Anscombe (1973), whose slope is 0.500.
        [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68],
        [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73],
    ],
)
def test_a_straight_line_is_not_flattened(y):
    chosen = numbers(table([10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5], y))["recommended"]
    assert_allclose(chosen["coefficients"], [3, 0.5], atol=3e-3)
    assert_allclose(chosen["standard_errors"], [1.125, 0.118], atol=1e-3)


def test_a_penalised_fit_says_so_and_claims_no_intervals():
    arguments = table(), "--degree", 3, "--lambda", 1, "--predict", 5
    output, result = fit(*arguments), numbers(*arguments)
    assert "This fit is penalised" in output
    assert "95%" not in output
    assert result["recommended"]["standard_errors"] is None
    assert "low" not in result["predictions"][0]


def test_a_prediction_has_the_interval_of_statsmodels():
    arguments = table(), "--degree", 1, "--predict", 12
    low, high = sm.OLS(Y, sm.add_constant(X)).fit().get_prediction([1, 12]).conf_int(obs=True)[0]
    (one,) = numbers(*arguments)["predictions"]
    assert_allclose([one["low"], one["high"]], [low, high])
    assert f"(95% prediction interval {low:.3g} to {high:.3g})" in fit(*arguments)


def test_a_sorted_file_gets_shuffled_folds_that_follow_the_seed():
    # Contiguous halves have means 20 apart, so their errors would be over 20².
    arguments = table(X, X), "--degree", 0, "--folds", 2
    first, again, other = (numbers(*arguments, "--seed", seed) for seed in (0, 0, 1))
    assert max(first["fits"][0]["cv_mse"]) < 20**2 / 2
    assert first == again
    assert errors(first) != errors(other)


def test_repeated_x_is_fitted_through_the_means():
    file = table(X // 10)
    assert numbers(file)["degrees"] == [1, 2, 3]
    output = fit(file, "--degree", 8)
    assert "Fewer distinct points than weights" in output
    means = Y.reshape(4, 10).mean(axis=1)
    assert_allclose(as_code(numbers(file, "--degree", 8), np.arange(4)), means, atol=1e-8)


def test_a_constant_y_and_an_exact_fit_are_said_to_be_so():
    assert "nothing for x to explain" in fit(table(y=0 * X + 0.1))
    assert numbers("table.csv")["r_squared"] is None
    output = fit(table(y=X**2))
    assert "Recommended: degree 2, λ = 0." in output
    assert "through every point" in output


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, 2], [3, 4], "at least 3 rows"),
        ([7, 7, 7], [1, 2, 3], "'x' is the same in every row"),
        ([1, 2, 3], ["2026-01-01"] * 3, "'y' holds dates"),
        ([1, 2, 3], [1e200, 0, 1], "Change its units"),
        ([1, 2, 3], [1, "two", 3], "Row 3, column 'y'"),
    ],
)
def test_data_without_an_answer_says_why(x, y, message):
    assert message in fit(table(x, y), exit_code=1)


def test_rows_with_an_empty_cell_are_counted():
    output = fit(table([1, 2, "", 4, 5], [1, "", 3, 4, 6]))
    assert "3 rows, 3 shuffled folds" in output
    assert "Left out 2 of 5 rows" in output


def test_predictions_say_when_they_extrapolate():
    asked = (f"--predict={x}" for x in (0, 39, 39.5, -1))
    *_, first, last, above, below = fit(table(y=1e9 + X / 1000), *asked).splitlines()
    assert (first, last) == ("At x = 0, y = 1000000000.", "At x = 39, y = 1000000000.039.")
    assert "1000000000.0395. This extrapolates" in above
    assert "999999999.999. This extrapolates" in below


def test_a_date_to_predict_may_be_written_as_in_the_file():
    file = table(["01/02/2026", "02/02/2026", "04/02/2026"], [1, 2, 4])
    (one,) = numbers(file, "--dates", "dmy", "--predict", "03/02/2026")["predictions"]
    assert (one["y"], one["extrapolates"]) == (pytest.approx(3), False)


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<"), ("a.PDF", b"%PDF")]
)
def test_plots_with_hostile_names_and_the_last_date_there_is(name, start):
    header = "$\\bad{$,[red]\x1b[2J<b>"
    file = table(["2026-01-01", "2027-01-01", "9999-12-31"], [1, 2, 3], header)
    assert "[red] [2J<b> against $\\bad{$" in fit(file, "--plot", name)
    assert Path(name).read_bytes().startswith(start)


def test_a_plot_never_replaces_the_data():
    before = Path(table()).rename("data.svg").read_bytes()
    assert "That is the data file" in fit("data.svg", "--plot", "./data.svg", exit_code=2)
    assert Path("data.svg").read_bytes() == before


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--degree", 31),
        ("--lambda", -1),
        ("--lambda", "inf"),
        ("--folds", 1),
        ("--folds", 21),
        ("--plot", "a.jpg"),
        ("--plot", "missing/a.png"),
    ],
)
def test_a_bad_option_is_refused_by_name_before_the_file_is_read(option, value):
    assert option in fit(table([], []), option, value, exit_code=2)


def test_too_many_lambdas_are_refused():
    assert "30" in fit(table(), *(f"--lambda={n}" for n in range(31)), exit_code=1)


def test_output_is_utf8_whatever_the_locale(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,3\n3,5\n4,4\n")
    command = [*COMMAND, "fit", tmp_path / "a.csv"]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "λ".encode() in subprocess.check_output(command, env=env)


def test_a_fit_loads_no_slow_library_that_it_can_do_without():
    command = [sys.executable, "-X", "importtime", "-m", "generator", "fit", table()]
    imports = subprocess.run(command, capture_output=True, check=True).stderr.decode().split()
    assert "numpy" in imports
    assert not {"sklearn", "scipy", "matplotlib", "mpmath"} & set(imports)
