import numpy as np
import pytest
from scipy import optimize, stats

from generator.experiments import foundations
from generator.experiments.foundations import Params


@pytest.fixture(scope="module", params=range(3))
def result(request):
    return foundations.run(Params(), request.param)


def test_the_share_of_heads_maximises_the_likelihood(result):
    for coin in result.coins:
        p = np.linspace(0, 1, 1001)
        assert coin.estimate == pytest.approx(
            p[stats.binom.pmf(coin.heads, coin.flips, p).argmax()]
        )


def test_a_numerical_search_finds_the_same_gaussian(result):
    x = result.datasets["sample"]["x"]
    search = optimize.minimize(lambda t: -stats.norm.logpdf(x, t[0], np.exp(t[1])).sum(), [5, 1])
    assert result.sample.mean == pytest.approx(search.x[0], rel=1e-4)
    assert result.sample.deviation == pytest.approx(np.exp(search.x[1]), rel=1e-4)
    assert result.sample.log_likelihood == pytest.approx(-search.fun)
    assert result.sample.true_log_likelihood == pytest.approx(stats.norm.logpdf(x, 5, 2).sum())


def test_the_variance_is_too_small_by_one_part_in_n(result):
    n = np.array(result.sample_sizes)
    standard_error = np.sqrt(2 * (n - 1) / Params().redraws) / n
    assert np.all(np.abs(result.variance_ratios - (n - 1) / n) < 4 * standard_error)


def test_sums_are_close_to_a_standard_gaussian(result):
    assert stats.kstest(result.sums, "norm").statistic < 0.025


def test_the_cloud_has_the_shape_it_was_given(result):
    cloud, points = result.cloud, np.array(list(result.datasets["cloud"].values()))
    along = np.array([3**0.5 / 2, 1 / 2])
    assert cloud.truth.covariance @ along == pytest.approx(2.0**2 * along)
    assert cloud.fitted.covariance == pytest.approx(np.cov(points, bias=True))
    assert cloud.correlation == pytest.approx(stats.pearsonr(*points).statistic)
    assert (cloud.directions @ points).std(axis=1) == pytest.approx(cloud.deviations)


def test_coverage_follows_the_chi_distribution(result):
    points = np.array(list(result.datasets["cloud"].values()))
    squares = (points * np.linalg.solve(result.cloud.truth.covariance, points)).sum(axis=0)
    for each in result.coverage:
        assert [each.line, each.plane] == pytest.approx(stats.chi.cdf(each.radius, [1, 2]))
        assert each.cloud == np.mean(squares <= each.radius**2)


def test_the_contours_lie_where_the_caption_says():
    result = foundations.run(Params(), 0)
    x = result.datasets["sample"]["x"]
    (contours,) = dict(foundations.figures(result))["likelihood"].collections
    for drop, path in zip([1, 2, 4, 8], contours.get_paths(), strict=True):
        heights = stats.norm.logpdf(x[:, None], *path.vertices.T).sum(axis=0)
        assert heights == pytest.approx(result.sample.log_likelihood - drop, abs=0.05)


def test_extreme_settings_still_draw():
    params = Params(heads=1e-9, flips=(5, 1000), size=5, cloud=5, stretch=(100, 0.01), terms=1)
    assert len(list(foundations.figures(foundations.run(params, 0)))) == 7
