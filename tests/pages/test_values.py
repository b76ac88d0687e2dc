"""A cited expression means what it means in Python, or is refused."""

import collections
import datetime
import itertools
import math
import random
import warnings
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from jinja2 import StrictUndefined
from pages.citing import script_with, shown

from generator.errors import ReportError
from generator.outputs import Outputs
from generator.outputs.numbers import STRUCT_CODES, typed, untyped
from generator.outputs.variables import Variables, merge_variables, scalars_of
from generator.pages.values.sandbox import Sandbox
from generator.worker.variables import snapshot

NUMBERS = {
    "n": 3,
    "x": 0.925,
    "yes": True,
    "f32": np.float32(0.9),
    "f64": np.float64(0.925),
    "i64": np.int64(7),
    "u8": np.uint8(200),
    "flag": np.True_,
    "price": Decimal("2.675"),
    "third": Fraction(1, 3),
}
OTHERS = {
    "word": "Ab",
    "z": 1 - 2j,
    "day": datetime.date(2026, 3, 1),
    "wait": datetime.timedelta(hours=9),
    "path": Path("data/a.csv"),
    "numbers": [2, 0.5, -1],
    "pair": (2, 3),
    "words": ["b", "B", "a"],
    "group": {2, 3},
    "keyed": {1: 10, "1": 20, "2": 30, (0, 1): 40, "a": 50},
    "counter": collections.Counter("aab"),
    "point": collections.namedtuple("Point", "a size")(1, 2),
    "thing": SimpleNamespace(a=0, size=5),
    "vector": np.array([0.5, 0.0, 3.0]),
    "single": np.array([0.9, 0.1], np.float32),
    "zero": np.array([0]),
    "mask": np.array([True, True, False]),
    "matrix": np.arange(6).reshape(2, 3),
    "losses": list(np.linspace(0.025, 0.925, 37)),
    "column": pd.Series([5, 7, 2]),
    "ranked": pd.Series([0.5, 0.925, 2.0], index=[2, 1, 0]),
    "named": pd.Series([1, 2, 3], index=["a", "size", "1"]),
    "counts": pd.Series([4, 6], index=[True, False]),
    "frame": pd.DataFrame({"a": [1.5, 2.5, 0.0], "size": [4, 5, 6], 1: [7, 8, 9]}, index=[2, 1, 0]),
}
LITERALS = ["0", "1", "2", "3", "0.9", "0.1", "100", "True", "'a'", "'1'", "[2, 3]", "(2, 3)"]
ENDINGS = """
    [0] [1] [2] [-1] [True] ['1'] ['a'] ['size'] [0,1] [1:] [:1] [::-1] .a .size .shape .iloc[0]
    .iloc[1:] .iloc[0,1] .index .columns .mean() .sum() .max() .std() .count(2) .index(2) .get(2)
"""
ARITHMETIC = ["+", "-", "*", "/", "//", "%", "**"]
OPERATORS = [*ARITHMETIC, "<", ">=", "==", "!=", "in", "and", "or"]
FILTERS = {"max": "max", "min": "min", "sum": "sum", "length": "len", "abs": "abs", "int": "int"}
FILTERS |= {"float": "float", "list": "list", "sort": "sorted"}


def expression(draw, depth):
    """As prose writes it, and as Python does."""
    if depth == 0:
        if draw.random() < 0.6:
            return (draw.choice([*NUMBERS, *NUMBERS, *LITERALS]),) * 2
        endings = draw.choices(ENDINGS.split(), k=draw.choice([0, 1, 1, 2]))
        return (draw.choice(list(OTHERS)) + "".join(endings),) * 2
    a, b = expression(draw, depth - 1), expression(draw, draw.randrange(depth))
    if draw.random() < 0.15:
        name = draw.choice(list(FILTERS))
        return f"(({a[0]}) | {name})", f"{FILTERS[name]}({a[1]})"
    form = draw.choice(
        [f"{{}} {draw.choice(OPERATORS)} {{}}"] * 6
        + [f"({{}} {draw.choice(OPERATORS)} {{}})"] * 2
        + ["-{}", "(not {})", "(1 if {} else {})", "round({}, 2)", "round({})", "max({}, {})"]
        + ["abs({})", "len({})", "max({})", "sum({})"]
    )
    return form.format(a[0], b[0]), form.format(a[1], b[1])


def agree(ours, theirs):
    ours = untyped(ours)
    if isinstance(theirs, np.generic):
        theirs = theirs.item()
    if isinstance(theirs, np.ndarray | pd.Series | pd.Index | list | tuple):
        return np.iterable(ours) and len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-12) and not isinstance(ours, bool)
    if isinstance(theirs, bool | int | Decimal | Fraction | set | str | None):
        return ours == theirs and isinstance(ours, bool) == isinstance(theirs, bool)
    return True  # no number or text: a date, say, or a whole frame


@pytest.mark.parametrize("seed", range(3))
def test_random_expressions_agree_with_python_or_are_refused(seed):
    draw, real = random.Random(seed), NUMBERS | OTHERS
    copies, answered, wrong = dict(Variables(snapshot(real))), 0, []
    for _ in range(1300):
        prose, python = expression(draw, draw.choice([0, 1, 1, 2, 2, 3]))
        try:
            with warnings.catch_warnings(action="ignore"):
                template = Sandbox(undefined=StrictUndefined).from_string(
                    f"<% set result = {prose} %>"
                )
            ours = template.make_module(copies).result
            if callable(ours):  # undefined, or a method
                continue
            with warnings.catch_warnings(action="ignore"):
                theirs = eval(python, dict(real))
        except Exception:  # refused; or Python has no answer, as for a dict's `.a`
            continue
        answered += 1
        if not agree(ours, theirs):
            wrong.append((prose, ours, theirs))
    assert wrong == []
    assert answered > 300


class CFG:
    lr = 0.1


SCRIPT = script_with(
    **NUMBERS, **OTHERS, CFG=CFG, cfg=CFG(), sales=1786655.0, near=0.99996, true=[1, 0]
)


@pytest.mark.parametrize(
    ("cited", "text"),
    [
        ("[-n ** 2, 2 ** n ** 2, (-n) ** 2, 2 ** -1]", "−9, 512, 9 and 0.500"),
        (
            "[round(x, 2), round(f64, 2), round(price, 2), round(f32, 3)]",
            "0.93, 0.92, 2.68 and 0.9",
        ),
        ("[keyed[1], keyed['1'], keyed[0, 1], keyed.a]", "10, 20, 40 and 50"),
        ("[matrix.shape == (2, 3), 5 in column, max(words), words | min]", "True, False, b and B"),
        ("[frame.iloc[0, 1], frame.iloc[0] | max, frame['size'][0]]", "4, 7 and 6"),
        ("[column[1:][1], ranked.index[0], point.size]", "7, 2 and 2"),
        ("[ranked.iloc[1:][0], 2 in ranked.iloc[1:], True in frame.index]", "2, False and False"),
        ("flag", "True"),
        ("group - group.intersection([3])", "2"),
        ("[day, path, z]", "2026-03-01, a.csv and 1−2i"),
        ("[CFG.lr, cfg.lr, true[0]]", "0.100, 0.100 and 1"),
        ("1 if numbers | select('gt', 5) else 0", "0"),
        ("[round(0.9996, 4), 0.9996 | round(4), round(sales, 1)]", "0.9996, 0.9996 and 1,786,655"),
        ("[near, near | brief, near | percent, 100 * near]", "0.99996, 0.99996, >99% and 99.996"),
        ("[near | fixed(2), near | digits(3)]", "1.00 and 1.00"),
        ("[sales, sales | brief, sales | digits(3)]", "1,786,655, 1,786,655 and 1.79×10⁶"),
    ],
)
def test_what_is_shown(cited, text):
    assert shown(f"<%= {cited} %>", SCRIPT) == text


@pytest.mark.parametrize(
    ("cited", "message"),
    [
        ("max(vector * 100)", "a whole array"),
        ("max(vector + vector)", "a whole array"),
        ("1 if zero else 2", "a whole array"),
        ("vector | int", "a whole array"),
        ("frame == frame", "a group of values"),
        ("vector.mean > 1", "Call it"),
        ("column[-1]", r"\.iloc\[-1\]"),
        ("frame.iloc[1:][1]", "can't slice a frame"),
        ("keyed[2]", "There is no key 2"),
        ("frame.size", r'Write \["size"\]'),
        ("u8 + u8", "uint8 can't hold 400"),
        ("flag + flag", "bool can't hold 2"),
        ("wait * 2", "can't calculate with it"),
        ("len(thing)", "Choose from: a, size"),
        ("100 * x | fixed(1)", "A filter comes before an operator"),
        ("word | float", "could not convert"),
        ("(-8) ** 0.5", "no real value"),
    ],
)
def test_what_is_refused(cited, message):
    with pytest.raises(ReportError, match=f"en.md:2: .*{message}"):
        shown(f"\n<%= {cited} %>", SCRIPT)


@pytest.mark.parametrize(
    "comparison", ["f32 >= 0.9", "single[0] == 0.9", "round(f32, 2) == 0.9", "f32 + single[1] >= 1"]
)
def test_a_float32_compares_as_in_the_authors_numpy(comparison):
    """NumPy 1 and NumPy 2 disagree about the first three."""
    assert shown(f"<%= {comparison} %>", SCRIPT) == str(eval(comparison, NUMBERS | OTHERS))


def test_two_numbers_of_any_dtypes_give_the_dtype_that_numpy_does():
    for left, right in itertools.product(STRUCT_CODES, repeat=2):
        ours = typed(1, left) * typed(1, right)
        assert ours.dtype == np.promote_types(left, right).name, (left, right)


def test_an_experiments_numbers_are_shown_as_in_its_tables():
    experiment = Outputs(values={"sales": 1786655.0})
    text = "<%= sales %> <%= chapters.two.sales %> <%= sales %>"
    assert shown(text, experiment, two=SCRIPT) == "1.79×10⁶ 1,786,655 1.79×10⁶"
    assert shown(text, SCRIPT, two=experiment) == "1,786,655 1.79×10⁶ 1,786,655"


def test_separators_survive_in_maths(draft):
    page = draft.with_script("sales = 1786655.0").shows("$s = <%= sales %>$")
    assert "1,786,655" in "".join(part.partition("<")[0] for part in page.split(">"))


def test_saved_outputs_have_no_variables_and_say_so():
    with pytest.raises(ReportError, match=r"no value 'accuracy'\. With --saved"):
        shown("<%= accuracy %>", Outputs(params={"run": False}, cells=[[]]))


def test_several_scripts_share_a_page():
    scripts = {
        "main_p1": snapshot({"mse": 1, "train": 5}),
        "main-p2": snapshot({"mse": np.float32(2), "config": {"lr": 0.5}}),
        "train": snapshot({"mse": 3}) | {"never_loaded": b"no pickle"},
    }
    outputs = Outputs(variables=merge_variables(scripts), cells=[[]])
    cited = "<%= [main_p1.mse, main_p2.mse, config.lr, main_p2.config.lr, train] %>"
    assert shown(cited, outputs) == "1, 2, 0.500, 0.500 and 5"
    assert shown("<% set mse = 7 %><%= mse %>", outputs) == "7"
    assert {"main_p2.mse": 2, "config.lr": 0.5}.items() <= scalars_of(outputs.variables).items()
    assert "mse" not in scalars_of(outputs.variables)
    for use in ("mse", "mse * 2", "mse | fixed(1)", "1 if mse else 2", "mse == 1", "mse.a"):
        with pytest.raises(ReportError, match=r"en.md:1: .*write <%= main_p2.mse %> or rename"):
            shown(f"<%= {use} %>", outputs)
