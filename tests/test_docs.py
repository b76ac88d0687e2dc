"""The examples in the docs work as they are written."""

import json
import re
import runpy
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from support import ROOT, fitbook, words

BLOCK = re.compile(r"((?:[^\n]+\n)+)\n```(\w+)\n(.*?)```", re.DOTALL)  # with the paragraph above


def guide(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def edit(instruction, text):
    """Do as the paragraph says, to the last file that it names."""
    file = Path(re.findall(r"`([\w/.-]+\.\w+)`", instruction)[-1])
    if "Add to the end" in instruction:
        text = f"{file.read_text('utf-8')}\n{text}"
    file.write_text(text, encoding="utf-8")


@pytest.mark.usefixtures("browser")  # for the PDF
def test_every_step_of_the_walk_through_in_order(tmp_path, monkeypatch):
    def run(*arguments):
        finished = fitbook(*arguments)
        assert finished.returncode == 0, finished.stderr

    monkeypatch.chdir(tmp_path)
    for step in guide("walk-through.md").split("\n## ")[1:]:
        found = BLOCK.findall(step.replace("count = 50", "count = 6"))
        assert len(found) == step.count("```") / 2 > 0
        for instruction, language, block in found:
            if language != "sh":
                edit(instruction, block)
                continue
            for program, *arguments in map(shlex.split, block.splitlines()):
                if program == "cd":
                    monkeypatch.chdir(*arguments)
                elif arguments != ["serve"]:
                    run(*arguments)
        if Path("content").exists():
            run("build")  # as `serve` would have

    plt.switch_backend("agg")
    expected = runpy.run_path("../knn.py")
    plt.close("all")
    results = json.loads(Path("site/results.json").read_bytes())["chapters"]["knn"]
    assert (results["acc_knn"], results["acc_lr"]) == (expected["acc_knn"], expected["acc_lr"])
    share = results["redraws"]["acc_knn > acc_lr"]["share"]
    english, chinese = (Path(f"site/{c}/knn.html").read_text("utf-8") for c in ("en", "zh-Hant"))
    assert f"in {share:.0%} of 6 redraws" in words(english)
    assert f"比例是 {share:.0%}" in words(chinese)
    assert "第二個特徵" in chinese
    assert 'type="range"' in english
    assert 'type="range"' in chinese
    assert len([*Path().glob("*.pdf")]) == 1


def test_the_experiment_module(draft, monkeypatch):
    monkeypatch.chdir(draft.root)
    fitbook("add", "coin", check=True)
    for instruction, _, block in BLOCK.findall(guide("experiments.md"))[:3]:
        edit(instruction, block)
    coin = draft.results("coin")
    assert coin["estimate"] == pytest.approx(0.7, abs=4 * (0.21 / 500) ** 0.5)
    assert '<svg class="panel"' in Path("site/en/coin.html").read_text(encoding="utf-8")
    assert "estimate.png" in fitbook("run", "coin").stdout
    assert json.loads(fitbook("run", "coin", "--json").stdout) == coin
