import numpy as np
import pytest
from numpy.polynomial import Chebyshev
from scipy.integrate import quad

from generator.data.sources import SOURCES, Source


def test_a_draw_depends_on_the_seed_alone():
    x, y = SOURCES["sine"].draw(15, seed=3)
    assert (x[0], x[-1], len(x)) == (0, 1, 15)
    assert np.array_equal(y, SOURCES["sine"].draw(15, seed=3)[1])
    assert not np.array_equal(y, SOURCES["sine"].draw(15, seed=4)[1])


def test_noise_is_a_standard_deviation():
    source = SOURCES["sine"]
    x, y = source.redraw(15, seed=0, count=4000)
    assert np.std(y.T - source.truth(x)) == pytest.approx(0.04, rel=0.02)


@pytest.mark.parametrize("source", [*SOURCES.values(), Source("sine", -3, 7, noise=0.2)])
def test_true_error_matches_adaptive_integration(source):
    curve = Chebyshev(np.cos(np.arange(31)), domain=[source.low, source.high])
    gap, _ = quad(lambda x: (curve(x) - source.truth(x)) ** 2, source.low, source.high, limit=200)
    expected = source.noise**2 + gap / (source.high - source.low)
    assert source.true_error(curve) == pytest.approx(expected, rel=1e-9)


def test_true_error_of_several_curves_at_once():
    errors = SOURCES["line"].true_error(lambda x: np.column_stack([2 * x, 2 * x + 3, x]))
    assert errors == pytest.approx([1, 1 + 9, 1 + 3])
