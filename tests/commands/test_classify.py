"""`fitbook fit --class`."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_wine

from generator.commands.cli import fitbook


@pytest.fixture
def wine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = load_wine(as_frame=True).frame
    table["target"] = table["target"].map({0: "-1", 1: "barolo", 2: "白酒"})
    table["cellar"] = ["east", "east", "west"] * 59 + ["west"]
    table.index = pd.Index([f"{n:04}" for n in range(178)], name="id")
    table[table.index.str[-1] != "0"].to_csv("train.csv")
    return table[table.index.str[-1] == "0"].copy()


def fit(*options):
    arguments = ["fit", "train.csv", "--class", "target", *options]
    result = CliRunner().invoke(fitbook, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_it_prints_the_comparison(wine):
    output, results = fit(), json.loads(fit("--json"))
    assert "Not used: id (an identifier)" in output
    assert f"{100 * results['cv_accuracy'][results['chosen']]:.1f}%" in output
    assert "Chosen by cross-validation" in output
    assert len(results["features"]) == 14


def test_it_predicts_for_every_row_in_order(wine):
    wine.loc["0010", "hue"] = None
    wine.loc["0020", "cellar"] = "north"
    wine.drop(columns="target").iloc[:, ::-1].to_csv("test.csv")
    output = fit("--predict", "test.csv", "--out", "answers.csv")
    answers = pd.read_csv("answers.csv", dtype=str)
    assert answers.columns.tolist() == ["id", "target"]
    assert answers["id"].tolist() == wine.index.tolist()
    assert answers["target"].notna().all()
    assert (answers["target"] == wine["target"].to_numpy()).sum() >= 16
    assert "despite a missing value: 1 row, lacking hue (1)" in output
    assert "category of cellar that the table never had: 1 row" in output
