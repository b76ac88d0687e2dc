import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT

from generator.errors import ReportError
from generator.outputs import ID_PREFIX, Drawing, Sliders, Variation
from generator.pages.exhibits.explorers import explorer_body, explorer_script
from generator.pages.exhibits.sliders import slider_view
from generator.pages.languages.language import Language
from generator.pages.templates import Templates
from generator.text import named, unmarked
from generator.worker.variables import constants_in

TEMPLATES = Templates({file.name: file for file in (ROOT / "templates").glob("*.html")})
OPTIONS = {"K": [0.10001, 0.10002, 3], "MODE": ["a<b", True]}


def run(k, mode):
    svg = f'<path id="{ID_PREFIX}frame"/>\n<text>{named("width")} {k}</text>'
    drawings = {} if (k, mode) == (3, "a<b") else {"plot": Drawing(svg, 100, 50, -k, 0)}
    return Variation({"K": k, "MODE": mode}, 0, {"score": 2 * k, "mode": mode}, drawings)


def view(name="plot", readouts=("score", "mode"), pending=()):
    settings = enumerate(itertools.product(*OPTIONS.values()))
    runs = [None if index in pending else run(*each) for index, each in settings]
    sliders = Sliders(OPTIONS, {"K": 3, "MODE": True}, list(readouts), runs)
    return slider_view(sliders, name, "A plot", TEMPLATES)


def script(view, **names):
    text = explorer_script(view, "one/plot", Language("en", names=names)).decode()
    return json.loads(text.partition('"] = ')[2].removesuffix(";"))


def test_it_opens_on_the_scripts_values_in_a_frame_that_holds_every_state():
    body = unmarked(explorer_body(view(), "one/plot", "plot.js", TEMPLATES))
    assert 'type="range" max="2" value="2"' in body
    assert 'aria-pressed="false">a&lt;b<' in body
    assert 'aria-pressed="true">True<' in body
    assert "<text>width 3</text>" in body
    assert 'viewBox="-3 0 102.9 50"' in body
    assert "still running" not in body


def test_the_states_share_what_recurs_and_are_translated():
    data = script(view(), width="breadth & depth")
    shapes, *readouts = data["states"][2]
    assert data["options"] == [["0.10001", "0.10002", "3"], ["a<b", "True"]]
    assert data["pool"][shapes[1]] == "<text>breadth &amp; depth 0.10002</text>"
    assert [data["pool"][index] for index in readouts] == ["0.200", "a<b"]
    assert sum("frame" in entry for entry in data["pool"]) == 1
    assert ID_PREFIX not in "".join(data["pool"])
    assert "Not drawn" in data["pool"][data["states"][4][0][0]]


@pytest.mark.parametrize(
    ("value", "shown"), [(0.9996, "0.9996"), (1786655.0, "1,786,655"), (np.True_, "True")]
)
def test_a_readout_reads_as_a_cited_value(value, shown):
    own = replace(run(1, True), values=constants_in({"config": {"x": value}}))
    sliders = Sliders({"K": [1]}, {"K": 1}, ["config.x"], [own])
    assert unmarked(slider_view(sliders, "plot", "", TEMPLATES).readouts[0][2]) == shown


def test_a_state_may_still_be_running():
    partial = view(pending=[0, 1])
    assert [state is None for state in script(partial)["states"]] == [True] * 2 + [False] * 4
    assert "still running" in explorer_body(partial, "one/plot", "plot.js", TEMPLATES)


def test_a_wrong_name_gets_a_suggestion():
    with pytest.raises(ReportError, match="Did you mean 'plot'"):
        view("plots")
    with pytest.raises(ReportError, match="Did you mean 'score'"):
        view(readouts=["scores"])
