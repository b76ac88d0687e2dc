import csv
from itertools import product

import numpy as np
import pytest

from generator.data.evolutions import LEVELS, SPECIES, combat_power, hit_points, simulate
from generator.data.streams import stream

BONUSES = np.array(list(product(range(16), repeat=3)))


@pytest.fixture(scope="module")
def possible():
    """For each species: CP before, CP after and HP, over every evolution, level and bonus."""
    levels = LEVELS[:, None]
    return {
        name: (
            combat_power(BONUSES + kind.before, levels),
            np.array([combat_power(BONUSES + after, levels) for after in kind.after]),
            hit_points(BONUSES + kind.before, levels),
        )
        for name, kind in SPECIES.items()
    }


def explains(possible, species, cp, cp_new, hp=None):
    before, after, health = possible[species]
    matches = before == float(cp)
    if hp is not None:
        matches &= health == float(hp)
    return (after[:, matches] == float(cp_new)).any()


@pytest.fixture
def real(reference_data):
    with (reference_data / "evolutions75.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_rule_by_hand():
    stats = np.array([[100.0, 90, 160]] * 2)
    levels = np.array([20, 1])
    assert combat_power(stats, levels).tolist() == [428, 10]  # 100 · 120 · 0.5974² / 10 = 428.3
    assert hit_points(stats, levels).tolist() == [95, 15]


def test_the_rule_explains_every_real_evolution(possible, real):
    assert len(real) == 75
    assert all(explains(possible, row["species"], row["cp"], row["cp_new"]) for row in real)


def test_the_rule_explains_every_real_hp_but_one_slip(possible, real):
    unexplained = [
        row
        for row in real
        if not explains(possible, row["species"], row["cp"], row["cp_new"], row["hp"])
    ]
    assert len(unexplained) == 1


def test_the_rule_does_not_explain_just_anything(possible):
    assert not explains(possible, "Pidgey", 338, 800)


def test_simulated_pokemon_keep_their_level_and_bonuses(possible):
    species, values = simulate(100, stream(0, "test"))
    for row in zip(species, values["cp"], values["cp_new"], values["hp"], strict=True):
        assert explains(possible, *row)


@pytest.mark.parametrize("name", SPECIES)
def test_simulated_pokemon_resemble_real_ones(real, name):
    species, values = simulate(5000, stream(0, "test"))
    rows = [row for row in real if row["species"] == name]
    ours = {column: values[column][species == name] for column in values}
    theirs = {column: np.array([float(row[column]) for row in rows]) for column in values}

    assert np.mean(species == name) == pytest.approx(len(rows) / len(real), abs=0.03)
    for column in ("weight", "height"):
        assert ours[column].mean() == pytest.approx(theirs[column].mean(), rel=0.1)
    growth = [part["cp_new"].sum() / part["cp"].sum() for part in (ours, theirs)]
    assert growth[0] == pytest.approx(growth[1], rel=0.05)


def test_the_seed_decides_the_draw():
    first, again, other = (simulate(50, stream(seed, "test"))[1]["cp"] for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()
