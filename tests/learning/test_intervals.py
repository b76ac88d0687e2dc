import pytest
from scipy.stats import binomtest

from generator.learning.intervals import wilson


@pytest.mark.parametrize("counts", [(0, 1), (1, 1), (36, 70), (54, 70), (1, 2000), (1999, 2000)])
def test_agrees_with_scipy(counts):
    expected = binomtest(*counts).proportion_ci(method="wilson")
    assert wilson(*counts) == pytest.approx(tuple(expected), rel=1e-12, abs=1e-15)


def test_none_and_all_reach_the_ends_exactly():
    assert wilson(0, 2000)[0] == 0
    assert wilson(2000, 2000)[1] == 1


@pytest.mark.parametrize("counts", [(0, 0), (-1, 5), (6, 5)])
def test_refuses_what_is_not_a_proportion(counts):
    with pytest.raises(ValueError, match="not a proportion"):
        wilson(*counts)
