import pytest
from support import fitbook


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sum(values)", "1 / 0", "ZeroDivisionError"),
        ("sum(values)", "exit(3)", "SystemExit"),
        ("sum(values)", "sum(values", "SyntaxError"),
        ("axes.plot(", "axes.plott(", "AttributeError"),
    ],
)
def test_a_failure_names_the_chapter_the_line_and_the_cause(draft, old, new, cause):
    source = draft.with_experiment().edit("one/experiment.py", old, new).read_text()
    line = source[: source.index(new)].count("\n") + 1
    error = draft.error()
    assert error.startswith(f"one/experiment.py:{line}: The experiment of 'one' failed. {cause}")


def test_a_dead_painter_is_reported_and_replaced(draft):
    crash = "__import__('os')._exit(1); axes = "
    draft.with_experiment().edit("one/experiment.py", "axes = ", crash)
    assert "A drawing process died" in draft.error()
    draft.edit("one/experiment.py", crash, "axes = ")
    assert "<svg" in draft.shows("![A line.](figure:line)")


def test_an_experiment_imports_its_neighbours_afresh(draft):
    draft.with_experiment().edit("one/experiment.py", "+ 0", "+ EXTRA")
    draft.edit("one/experiment.py", "class Params", "from .helpers import EXTRA\nclass Params")
    for extra in (1, 2):
        draft.write("one/helpers.py", f"EXTRA = {extra}")
        assert draft.shows("<%= total %>") == f"<p>{6 + extra}</p>"


def test_a_traceback_is_shown_only_when_asked_for(draft):
    draft.with_experiment().edit("one/experiment.py", "sum(values)", "1 / 0")
    quiet, asked = fitbook("build", draft.root), fitbook("--traceback", "build", draft.root)
    assert (quiet.returncode, quiet.stdout, quiet.stderr.count("\n")) == (1, "", 1)
    assert "Traceback" in asked.stderr
    assert "1 / 0" in asked.stderr
