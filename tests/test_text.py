import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.text import SUPERSCRIPTS, brief, cited, number, percent, say, translated


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0"),
        (15, "15"),
        (1_000_000, "1000000"),
        (0.001462, "0.00146"),
        (0.1, "0.100"),
        (9.996, "10.0"),
        (1089.4, "1089"),
        (-2.329e7, "−2.33×10⁷"),
        (5.57e-11, "5.57×10⁻¹¹"),
        (math.inf, "∞"),
        (math.nan, "—"),
    ],
)
def test_number(value, text):
    assert number(value) == text


@given(st.floats(-1e300, 1e300, allow_subnormal=False), st.integers(1, 12))
def test_a_number_reads_back_to_its_digits(value, digits):
    plain = {raised: plain for plain, raised in SUPERSCRIPTS.items()}
    text = number(value, digits).translate(plain).replace("−", "-").replace("×10", "e")
    assert float(text) == pytest.approx(value, rel=5.01 * 10.0**-digits, abs=0)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.9996, "0.9996"),
        (-0.999996, "−0.999996"),
        (0.9994, "0.999"),
        (99.96, "99.96"),
        (1.0, "1"),
        (9999, "9999"),
        (9999.7, "10,000"),
        (-12345.678, "−12,346"),
        (1786655.0, "1,786,655"),
        (1e9, "1,000,000,000"),
        (2.5e9, "2.50×10⁹"),
        (math.nan, "—"),
    ],
)
def test_a_scripts_number(value, text):
    assert cited(value) == text


def test_brief_drops_only_padding():
    values = [0.04, 100.0, 1e-6, 2.5e10, 1e10, 10.5]
    assert list(map(brief, values)) == ["0.04", "100", "10⁻⁶", "2.5×10¹⁰", "10¹⁰", "10.5"]


def test_percent_never_rounds_to_none_or_all():
    assert [percent(s) for s in (0, 0.001, 0.553, 0.999, 1)] == ["0%", "<1%", "55%", ">99%", "100%"]


def test_labels_nest_and_their_values_are_not_translated():
    words = {"degree {}": "{} 次", "{}, best": "{}，最佳"}
    assert translated(say("{}, best", say("degree {}", 5)), words.get, str) == "5 次，最佳"
    assert translated(say("degree {}", "{0} degree {}"), words.get, str) == "{0} degree {} 次"


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [(0.9996, 3, "0.9996"), (-0.99996, 3, "−0.99996"), (1 - 2e-16, 3, "1.00"), (0.9996, 2, "1.0")],
)
def test_a_score_short_of_one_shows_it_unless_other_digits_are_set(value, digits, text):
    assert number(value, digits) == text
