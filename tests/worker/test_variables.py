"""What is kept of a script's variables, and what keeping it costs."""

import ast
import io
import pickle
import subprocess
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from worker.running import PYTHON

from generator.outputs.variables import Variables, scalars_of
from generator.worker.task import Task
from generator.worker.variables import MainWatcher, constants_in, snapshot, tables_in


def keep(**variables):
    return snapshot(variables), tables_in(variables, False), constants_in(variables)


@dataclass
class Node:
    others: list = field(default_factory=list)


def nodes():
    everyone = [Node() for _ in range(36)]
    for node in everyone:
        node.others = list(everyone)
    return {"graph": dict(enumerate(everyone)), "frame": pd.DataFrame({"node": everyone})}


def doubled():
    a = [0]
    for _ in range(40):
        a = [a, a]
    return {"a": a, "by_name": {"a": a}}


def frames():
    columns = {"x": np.arange(20_000.0), "name": ["a", "b"] * 10_000}
    frame = pd.DataFrame(columns | {"day": pd.date_range("2000", periods=20_000, freq="h")})
    return {f"frame{n}": frame.copy() for n in range(20)}


def lists():
    kinds = [[0.5] * 99_999, [(1, "a")] * 30_000, list(np.arange(99_999.0)), ["a" * 9999] * 99_999]
    return {f"list{n}": list(kinds[n % 4]) for n in range(20)}


def datasets():
    return {f"set{n}": {"images": np.ones((2000, 8, 8)), "name": "digits"} for n in range(20)}


@pytest.mark.parametrize("make", [nodes, doubled, frames, lists, datasets])
def test_uncited_variables_cost_little(make):
    variables = make()
    started = time.process_time()
    kept = keep(**variables)
    assert time.process_time() - started < 1
    assert len(pickle.dumps(kept)) < 20e6


def test_none_of_the_authors_code_runs():
    calls = []

    def spy(name):
        return lambda *_: calls.append(name)

    special = "repr str len iter getitem getattr bool eq reduce_ex float index"
    hooks = {f"__{name}__": spy(name) for name in special.split()}
    hooks |= {name: property(spy(name)) for name in ("__class__", "shape", "score", "iloc")}
    hooks |= {"__hash__": object.__hash__, "__module__": "__main__"}
    watchful = {"__getattribute__": spy("getattribute")}
    kinds = [type("Spy", (base,), hooks) for base in (object, list, dict, tuple, str, float)]
    spies = [kind() for kind in [*kinds, type("Lazy", (), hooks | watchful)]]
    lazy = (calls.append("next") for _ in range(1))
    variables = {"rows": [spies], "all": spies, "lazy": lazy, "Spy": kinds[0]}
    for n, each in enumerate(spies):
        column = np.empty(1, object)
        column[0] = each
        variables |= {f"a{n}": each, f"b{n}": {"x": each}, f"c{n}": {each: 1}, f"d{n}": column}
        variables |= {f"e{n}": SimpleNamespace(x=each), f"f{n}": pd.Series(column, dtype=object)}
    calls.clear()
    pickle.dumps(keep(**variables))
    assert calls == []


def test_a_fitted_model_is_left_as_it_was():
    import statsmodels.api as sm

    fit = sm.OLS([2, 4, 7], [1, 2, 3]).fit()
    before = set(fit._cache)
    copy = Variables(snapshot({"fit": fit}))["fit"]
    assert set(fit._cache) == before
    assert copy.facts["rsquared"] == fit.rsquared


def test_a_table_puts_objects_into_words():
    rows = [{"model": Node(), "layers": (64, 32), "grid": {"k": [1, 2]}, "score": np.float32(0.5)}]
    assert keep(rows=rows)[1]["rows"].rows == [["Node", "(64, 32)", "{'k': [1, 2]}", 0.5]]
    long = keep(long={f"w{n}": n for n in range(1000)})[1]["long"]
    assert (long.rows[0], long.rows[-1], "1,000" in long.note) == (["w0", 0], ["w999", 999], True)


def test_a_main_run_and_a_variation_have_the_same_short_scalars():
    class CFG:
        lr = 0.1

    variables = {"K": np.int64(3), "CFG": CFG, "config": {"net": {"width": 8}, "path": "a" * 201}}
    variables |= {"args": SimpleNamespace(on=True), "_hidden": 1, "X": np.ones(3), "pd": pd}
    expected = {"K": 3, "CFG.lr": 0.1, "config.net.width": 8, "args.on": True}
    assert scalars_of(snapshot(variables)) == constants_in(variables) == expected


def run_with_main(code, is_variation=False):
    namespace, watcher = {}, MainWatcher(Task("hw.py", "", 0, is_variation=is_variation))
    tree = watcher.visit(ast.parse(textwrap.dedent(code)))
    # Playwright may have an event loop running in this thread.
    with suppress(SystemExit), ThreadPoolExecutor(1) as thread:
        thread.submit(exec, compile(tree, "hw.py", "exec"), namespace).result()
    return watcher.capture_with(namespace)


@pytest.mark.parametrize(
    "code",
    [
        "def main():\n  acc = 0.5\nmain()",
        "def main(acc):\n  return 1\nmain(0.1)\nmain(0.5)",
        "import sys\ndef main():\n  acc = 0.5\n  sys.exit()\nif True:\n  main()",
        "def main():\n  def main():\n    nonlocal acc\n    acc = 0.5\n  acc = 0\n  main()\nmain()",
        "def main(acc):\n  if acc > 0.4: main(0.1)\nmain(0.5)",
        "import asyncio\nasync def main():\n  locals = sys = acc = 0.5\nasyncio.run(main())",
        "def wrap(f): return lambda: f(0.5)\n@wrap\ndef main(acc):\n  'Doc.'\n  pass\nmain()",
    ],
)
def test_what_main_left_can_be_cited(code):
    kept = run_with_main(code).variables
    assert Variables(kept)["main"].facts["acc"] == scalars_of(kept)["main.acc"] == 0.5
    assert run_with_main(code, is_variation=True).values["main.acc"] == 0.5


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # the file is left open on purpose
def test_main_runs_as_it_would_unwatched(tmp_path):
    left = run_with_main(f"""
        import csv, sys
        def main():
            "Its help."
            global line, tracer
            line, tracer = sys._getframe().f_lineno, sys.getprofile()
            rows = [{{"k": 1}}]
            writer = csv.writer(open({str(tmp_path / "out")!r}, "w"))
            writer.writerow("a")
        main()
        doc, written = main.__doc__, open({str(tmp_path / "out")!r}).read(1)
    """)
    found = [Variables(left.variables)[name] for name in ("line", "tracer", "doc", "written")]
    assert found == [6, None, "Its help.", "a"]
    assert left.tables["main.rows"].rows == [[1]]


def test_going_back_forgets_a_later_call_of_main():
    namespace, watcher = {}, MainWatcher(Task("hw.py", "", 0, is_variation=True))
    exec(compile(watcher.visit(ast.parse("def main(a): pass\nmain(1)")), "", "exec"), namespace)
    rewind = watcher.checkpoint()
    namespace["main"](2)
    rewind()
    assert watcher.capture_with(namespace).values == {"main.a": 1}


def test_a_variable_called_main_wins():
    left = run_with_main("def main():\n  a = 1\n  return 2\nmain = main()")
    assert Variables(left.variables)["main"] == 2


class OnlyOurs(pickle.Unpickler):
    def find_class(self, module, name):
        assert module == "builtins" or module.startswith(
            ("generator.outputs", "generator.exhibits")
        )
        return super().find_class(module, name)


def test_the_authors_python_sends_plain_data():
    code = """
        import pickle, sys, numpy as np, pandas as pd
        from generator.worker.variables import snapshot, tables_in
        class CFG: lr = np.float32(0.9)
        frame = pd.DataFrame({"a": [1.5], "day": pd.to_datetime(["2026-03-01"]), "o": [[1]]}, ["p"])
        left = {"CFG": CFG, "frame": frame, "reached": bool(CFG.lr >= 0.9)}
        sys.stdout.buffer.write(pickle.dumps((snapshot(left), tables_in(left, False))))
    """
    root = Path(__file__).parents[2]
    sent = subprocess.check_output([PYTHON, "-c", textwrap.dedent(code)], cwd=root)
    kept, tables = OnlyOurs(io.BytesIO(sent)).load()
    for data in kept.values():
        OnlyOurs(io.BytesIO(data)).load()
    left = Variables(kept)
    assert (left["CFG"].facts["lr"] >= 0.9) == left["reached"]
    assert [left["frame"][name]["p"] for name in ("a", "day", "o")] == [1.5, "2026-03-01", [1]]
    assert tables["frame"].rows == [["p", 1.5, "2026-03-01", "[1]"]]
