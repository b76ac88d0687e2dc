import csv
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binomtest

from generator.errors import ReportError
from generator.figures.swarms import DOT
from generator.outputs import Variation
from generator.pages.values.redraws import Redraws
from generator.pages.values.sandbox import Sandbox
from generator.text import unmarked

A, B = np.random.default_rng(0).normal([[0.9], [0.89]], 0.01, (2, 200))


def redraws(vary=None, **columns):
    columns = {"a": A.tolist(), "b": B.tolist(), "k": [5] * 200, "name": ["x"] * 200} | columns
    columns |= {"main.acc": B.tolist(), "config.lr": [0.89] * 200, "true": [True] * 200}
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    present = ({name: value for name, value in row.items() if value is not None} for row in rows)
    return Redraws([Variation({}, 100 + i, row, {}) for i, row in enumerate(present)], vary)


def cited(expression, **columns):
    template = Sandbox().from_string(f"<% set result = {expression} %>")
    return template.make_module({"redraws": redraws(**columns)}).result


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("a > b", A > B),
        (" 0.89 < a <= 0.91 ", (A > 0.89) & (A <= 0.91)),
        ("abs(a - b) < 0.01 or not b > 0.88", (abs(A - B) < 0.01) | (B <= 0.88)),
        ("max(a, b) ** 2 / k > 0.165 and name == 'x'", np.maximum(A, B) ** 2 / 5 > 0.165),
        ("-a > 0", A < 0),
        ("-a ** 2 < -.81", -(A**2) < -0.81),
        ("main.acc > config['lr'] and true", B > 0.89),
    ],
)
def test_a_share_and_its_interval(condition, holds):
    share = cited(f'redraws.share("{condition}")')
    interval = binomtest(int(holds.sum()), 200).proportion_ci(method="wilson")
    assert (share, share.count) == (holds.mean(), holds.sum())
    assert (share.low, share.high) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("redraws.count", 200),
        ("redraws.a", A.mean()),
        ("redraws.main.acc.max", B.max()),
        ("redraws.seeds", list(range(100, 300))),
        ("redraws.a.sd", A.std(ddof=1)),
        ("redraws.a.max", A.max()),
        ("redraws.a.median", np.median(A)),
        ("redraws.a.quantile(0.123)", np.quantile(A, 0.123)),
        ("redraws.of('a - b').low", np.quantile(A - B, 0.025)),
        ("redraws.of('count').mean", 99.5),
    ],
)
def test_a_numbers_summaries(expression, expected):
    assert cited(expression, count=range(200)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("redraws.share('k > 1')", "'k' never changed in 200 redraws.*random_state=SEED.*vary ="),
        ("redraws.noise.mean", "'noise' never changed"),
        ("redraws.share('1 > 0')", "none of the script's variables"),
        ("redraws.share('a > bb')", "'bb'. Did you mean 'b'"),
        ("redraws.share('a = b')", "Compare with =="),
        ("redraws.share('a - b')", "not true or false"),
        ("redraws.share('a and b > 0')", "a is not true or false"),
        ("redraws.share(true)", "in quotes"),
        ("redraws.share('a.real > 0')", "called 'a.real'"),
        ("redraws.share('a[0] > 0')", "can't work out"),
        ("redraws.share('print(a)')", "can't work out"),
        ("redraws.share('name * k > a')", "seed 100: .>. not supported"),
        ("redraws.share('a / (k - 5) > 0')", "seed 100: float division by zero"),
        ("redraws.share('a > 9 ** 9 ** 9')", "failed in the redraw"),
        ("redraws.share('a > gap')", "'gap' has no value in the redraw with seed 103"),
        ("redraws.share('a > nan')", "'nan' is NaN in the redraw with seed 299"),
        ("redraws.a.meen", "Did you mean 'mean'"),
        ("redraws.a.quantile(95)", "from 0 to 1"),
    ],
)
def test_refusals(expression, message):
    gap = [0, 0, 0, None, *[0] * 196]
    with pytest.raises(ReportError, match=message):
        cited(expression, gap=gap, nan=[*A[1:], float("nan")], noise=[0.1 + 0.2, 0.3] * 100)


def test_the_figure_puts_every_redraw_and_this_run_on_its_axis():
    [panel] = redraws().panels("a+b", {"a": 0.91, "b": 0.8})
    ticks = re.findall(r'<text x="([\d.]+)"[^>]*"middle"[^>]*>([\d.]+)', panel.svg)
    scale = np.polyfit(*np.array(ticks, float).T, 1)
    dots = np.array(re.findall(r"M([\d.]+) [\d.]+h0", panel.svg), float)
    own = np.array(re.findall(r'"M([\d.]+) [\d.V]+" style="stroke:var\(--ink', panel.svg), float)
    values = np.polyval(scale, dots).reshape(2, -1)
    np.testing.assert_allclose(values, np.sort([A, B]), atol=DOT * scale[0])  # a heap's width
    np.testing.assert_allclose(values.mean(axis=1), [A.mean(), B.mean()], atol=1e-4)
    np.testing.assert_allclose(np.polyval(scale, own), [0.91, 0.8], atol=1e-4)
    assert unmarked(panel.legend[0].label) == "one of 200 redraws"


def test_a_figure_needs_one_value_that_varies_and_parts_unlike_scales():
    run = {"a": 0.9, "k": 5, "steps": 3}
    assert len(redraws(steps=range(200)).panels("a+steps", run)) == 2
    assert len(redraws().panels("a+k", run)) == 2
    with pytest.raises(ReportError, match="random_state=RS"):
        redraws(vary="RS").panels("k", run)


def test_no_number_is_given_until_every_redraw_has_run():
    partial = Redraws([Variation({}, 1, {"a": 1}, {}), Variation({}, 2, {"a": 2}, {}), None])
    assert np.isnan([partial.share("a > 1"), partial.share("a > 1").low, partial["a"].sd]).all()
    later = Sandbox().from_string("<%= r.main.acc.mean %> <%= r.seeds[0] %>").render(r=partial)
    assert (later, partial.csv("a")) == ("nan nan", None)
    assert "2 of 3 redraws" in unmarked(partial.panels("a", {})[0].svg)


def test_the_figures_csv_gives_each_seed_with_its_values():
    rows = list(csv.reader(redraws().csv("a+a-main.acc").decode().splitlines()))
    assert rows[0] == ["seed", "a", "a-main.acc"]
    assert np.array(rows[1:], float).T.tolist() == [[*range(100, 300)], [*A], [*(A - B)]]


def test_large_numbers_on_the_axis_have_separators():
    [panel] = redraws(sales=(2e6 * A).tolist()).panels("sales", {"sales": 1.8e6})
    assert ">1,800,000<" in panel.svg


def test_the_seeds_are_published_and_cited_as_they_are_typed(draft):
    draft.with_script("SEED = 0\nx = SEED", '[redraws]\ncount = 2\nvary = "SEED"')
    page = draft.shows("<%= redraws.seeds %>; <%= redraws.x.max %>")
    first, second = seeds = draft.results()["redraws.seeds"]
    assert page == f"<p>{first} and {second}; {max(seeds):,}</p>"


@pytest.mark.parametrize("magic", ["", "%time 1"])
def test_what_main_left_is_cited_redrawn_and_offered(draft, magic):
    code = f"SEED = 0\nconfig = dict(k=7)\ndef main():\n    acc = SEED % 10**6\nmain()\n{magic}"
    draft.with_script(code, '[redraws]\ncount = 2\nvary = "SEED"')
    share = '<%= redraws.share("main.acc > -config.k") %>'
    page = draft.shows(f"<%= main.acc %>, {share}\n\n![A.](redraws:main.acc)")
    assert page.startswith("<p>0, 1</p>")
    assert 'href="../en/one/redraws-main.acc.csv"' in page
    rows = (draft.site / "en/one/redraws-main.acc.csv").read_text("utf-8").split()
    assert rows[1:] == [f"{seed},{seed % 10**6}" for seed in draft.results()["redraws.seeds"]]
    assert draft.results()["main.acc"] == 0


def test_showing_variations_loads_no_numpy():
    modules = "generator.pages.values.redraws, generator.pages.exhibits.sliders"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, encoding="utf-8"
    ).stdout
    assert "generator.pages.exhibits.sliders" in loaded.split()
    assert "numpy" not in loaded.split()
