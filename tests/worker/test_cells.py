"""What the cells of a script or notebook show, where no kernel can be the judge."""

import re
import sys

import pytest
from worker.running import Failure, run

from generator.outputs import Drawing

PYPLOT = "import matplotlib.pyplot as plt\n"
WITHOUT_IPYTHON = "sys.modules['IPython'] = None"


def texts(outputs):
    return [[output.text for output in cell] for cell in outputs.cells]


def drawings(outputs):
    return [output for cell in outputs.cells for output in cell if isinstance(output, Drawing)]


def test_a_plain_script_shows_values_without_loading_ipython(tmp_path):
    rich = """
        class Rich:
            def _repr_html_(self): return "<b>a</b>"
            def _repr_png_(self): return b"png", {"width": 9}
            def _repr_latex_(self): raise NotImplementedError
            def __repr__(self): return "a"
        Rich()
    """
    outputs = run(
        tmp_path,
        "hw.py",
        '"""A title."""',
        "from __future__ import annotations\ndisplay(1, 'b'); print('c')\n2  # so;",
        "def f(a: Nothing): ...\n_ + 1",
        "4;  # silenced",
        "try: get_ipython()\nexcept NameError: import sys\n'IPython' in sys.modules, __doc__",
        rich,
    )
    shown = [[], ["1", "'b'", "c", "2"], ["3"], [], ["(False, 'A title.')"], ["a"]]
    assert texts(outputs) == shown
    (bundle,) = outputs.cells[-1]
    assert bundle.data == {"text/html": "<b>a</b>", "image/png": b"png", "text/plain": "a"}
    assert bundle.metadata == {"image/png": {"width": 9}}


@pytest.mark.parametrize("first", ["pass", "%precision 3"])
def test_a_script_of_one_cell_shows_only_what_it_prints(tmp_path, first):
    assert texts(run(tmp_path, "hw.py", f"{first}\nprint(1)\n2")) == [["1"]]


@pytest.mark.parametrize(
    ("name", "source", "error"),
    [
        ("hw.ipynb", "1", "ModuleNotFoundError"),
        ("hw.py", "files = !ls", "ModuleNotFoundError"),
        ("hw.py", "get_ipython().system('ls')", "ModuleNotFoundError"),
        ("hw.py", "print(", "SyntaxError"),
    ],
)
def test_only_magics_and_notebooks_ask_for_ipython(tmp_path, name, source, error):
    with pytest.raises(Failure, match=rf"\n{error}[^\n]*\s*$"):
        run(tmp_path, name, source, before=WITHOUT_IPYTHON)


@pytest.mark.parametrize(
    ("name", "sources", "place"),
    [
        ("hw.ipynb", ["1", "# A note\n\n1 / 0"], '<cell 2>", line 3'),
        ("hw.ipynb", ["1", "%%capture\n\nx = 1\n1 / 0"], '<cell 2>", line 4'),
        ("hw.ipynb", ["def f():\n    1 / 0", "f()"], '<cell 1>", line 2'),
        ("hw.ipynb", ["1 / 0", "x = 1\nprint("], '<cell 2>", line 2'),
        ("hw.py", ["x = 1\ny = 2", "z = 3\n1 / 0"], 'hw.py", line 4'),
        ("hw.py", ["%precision 3\ny = 2", "!echo\n1 / 0"], 'hw.py", line 4'),
    ],
)
def test_a_failure_has_its_true_place(tmp_path, name, sources, place):
    with pytest.raises(Failure) as failure:
        run(tmp_path, name, *sources)
    assert re.findall(r'File "(.*", line \d+)', str(failure.value))[-1].endswith(place)


@pytest.mark.parametrize("name", ["hw.py", "hw.ipynb"])
def test_a_broken_repr_and_a_clean_exit_stop_nothing(tmp_path, name):
    odd = "class Odd:\n  __repr__ = lambda _: 'odd'\n  _repr_html_ = lambda _: {}[0]\nOdd()"
    outputs = run(tmp_path, name, odd, "import sys; sys.exit()", "3")
    assert texts(outputs) == [["KeyError: 0", "odd"], [], []]


@pytest.mark.parametrize("method", ["spawn", None])
def test_a_pool_runs_the_scripts_own_code_and_is_heard(tmp_path, method):
    code = f"""
        import multiprocessing
        class Square(int): ...
        def work(n):
            print("line", n)
            return Square(n * n)
        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(2) as pool:
                print("total", sum(pool.map(work, range(20))))
    """
    ((printed,),) = texts(run(tmp_path, "hw.py", code, before="import multiprocessing"))
    assert sorted(printed.split("\n")) == sorted([*(f"line {n}" for n in range(20)), "total 2470"])


@pytest.mark.skipif(sys.platform == "win32", reason="it calls libc and /bin/echo")
@pytest.mark.parametrize(
    "other",
    [
        "os.write(1, b'b\\n')",
        "sys.stdout.buffer.write(b'b\\n')",
        "print('b', file=open(1, 'w', closefd=False), flush=True)",
        "__import__('ctypes').CDLL(None).write(1, b'b\\n', 2)",
        "os.system('echo b')",
        "__import__('subprocess').run(['echo', 'b'])",
        "os.wait() if os.fork() else (print('b'), os._exit(0))",
    ],
)
def test_other_writers_come_between_pythons_lines(tmp_path, other):
    code = f"import os, sys\nprint('a')\n{other}\nprint('c')\n{other}\nprint('d')"
    assert texts(run(tmp_path, "hw.py", code)) == [["a\nb\nc\nb\nd"]]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_a_child_on_a_pseudo_terminal_repeats_none_of_its_parents_lines(tmp_path):
    code = "import pty\nprint('a')\npty.spawn(['echo', 'b'])\nprint('c')"
    ((printed,),) = texts(run(tmp_path, "hw.py", code))
    assert printed.split() == ["a", "b", "c"]


@pytest.mark.skipif(sys.platform == "win32", reason="it calls libc")
def test_what_c_has_only_buffered_stays_with_its_cell(tmp_path):
    outputs = run(tmp_path, "hw.py", "import ctypes; ctypes.CDLL(None).puts(b'a');", "print('b')")
    assert texts(outputs) == [["a"], ["b"]]


@pytest.mark.parametrize("loaded_ahead", ["", "import sklearn.svm"])
def test_a_compiled_library_prints_between_pythons_lines(tmp_path, loaded_ahead):
    code = "from sklearn.svm import SVC; print('a'); SVC(verbose=True).fit([[0], [1]], [0, 1])"
    ((printed,),) = texts(run(tmp_path, "hw.py", f"{code}; print('z')", before=loaded_ahead))
    assert re.fullmatch(r"(?s)a\n.*optimization finished.*z", printed)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdout")
def test_writing_to_dev_stdout_loses_no_line(tmp_path):
    write = "with open('/dev/stdout', 'w') as file:\n    file.write('c\\n')"
    outputs = run(tmp_path, "hw.py", "print('a')", f"print('b')\n{write}\nprint('d')")
    assert ["\n".join(cell) for cell in texts(outputs)] == ["a", "b\nc\nd"]


CHANGES = """
    def two(**options):
        figure, (left, right) = plt.subplots(1, 2, **options)
        figure.colorbar(right.imshow([[1, 2]])); figure.suptitle("Both")
        left.plot([1, 2], label="a"); left.legend()
        return figure, left
    def solid():
        figure = plt.figure(); axes = figure.add_subplot(projection="3d")
        axes.scatter([0, 1], [0, 1], [1, 0])
        return figure, axes
    def nested():
        figure = plt.figure(layout="constrained")
        axes = [part.subplots() for part in figure.subfigures(1, 2)]
        return figure, axes[0]
    for make, change in [
        (two, "pass"), (two, "plt.xlim(); figure.canvas.draw()"), (two, "plt.tight_layout()"),
        (two, "axes.set_xticks([0.3]); figure.canvas.draw()"),
        (two, "axes.lines[0].set_color('red'); plt.tight_layout()"),
        (lambda: two(layout="constrained"), "plt.savefig('other.pdf')"),
        (lambda: two(layout="tight"), "pass"),
        (lambda: two(layout="constrained"), "axes.grid()"),
        (nested, "pass"), (solid, "pass"), (solid, "axes.view_init(80, 10)"),
    ]:
        figure, axes = make()
        plt.savefig(f"{id(change)}-{len(__import__('os').listdir())}.png", bbox_inches="tight")
        exec(change); plt.show(); print("next")
"""


@pytest.mark.slow
def test_a_saved_figure_is_shown_again_only_if_it_draws_something_else(tmp_path):
    (cell,) = run(tmp_path, "hw.py", PYPLOT, CHANGES).cells[1:]
    marks = "".join("f" if isinstance(output, Drawing) else " " for output in cell)
    assert list(map(len, marks.split())) == [1, 1, 1, 2, 2, 1, 1, 2, 1, 1, 2]


def test_each_file_keeps_its_own_figure_when_another_is_saved_over(tmp_path):
    code = "for n in 'ab':\n  plt.title(f'at-{n}'); plt.savefig('last.png'); plt.savefig(n)"
    saved = run(tmp_path, "hw.py", PYPLOT + code).saved_figures
    titles = {path: re.search("at-(.)", drawing.svg)[1] for path, drawing in saved.items()}
    assert titles == {"a.png": "a", "b.png": "b", "last.png": "b"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("figures", "names"), [(("3",), "3 c"), (("b",), "2 b"), (("*",), "1 2 3 a b c")]
)
def test_a_variation_numbers_its_figures_as_the_whole_run_does(tmp_path, figures, names):
    code = PYPLOT + "for n in 'abc':\n  plt.title(f'at-{n}'); plt.savefig(n); plt.show()"
    drawn = run(tmp_path, "hw.py", code, is_variation=True, figures=figures).figures
    name, title = figures[0].replace("*", "1"), {"3": "c", "b": "b", "*": "a"}[figures[0]]
    assert f"at-{title}" in drawn[name].svg
    assert {key for key in drawn if key.isalpha()} == set(re.findall("[a-c]", names))


@pytest.mark.slow
def test_gathering_the_outputs_or_rewinding_leaves_no_trace(tmp_path):
    cells = PYPLOT + "plt.title('a'); print(1)", "plt.xlabel('b'); plt.savefig('b'); 2"
    detour = """
        from generator.worker.script import Program
        from generator.worker.task import Code
        run_cell = Program.run_cell
        def with_detour(program, cell):
            run_cell(program, cell)
            program.outputs()
            rewind = program.checkpoint()
            run_cell(program, Code("plt.savefig('detour'); print('detour')", 9))
            rewind()
        Program.run_cell = with_detour
    """
    assert run(tmp_path, "hw.py", *cells, before=detour) == run(tmp_path, "hw.py", *cells)


@pytest.mark.parametrize(
    ("value", "first", "last", "note"),
    [
        ("pd.Series([0, 0, 0, 1, 1, 2]).value_counts()", [0, 3], [2, 1], 0),
        (
            "pd.DataFrame(0, [0], range(81)).add_prefix('c').isnull().sum()",
            ["c0", 0],
            ["c80", 0],
            1,
        ),
        ("pd.DataFrame(index=['a', 'b'])", ["a"], ["b"], 0),
        ("[{'n': n} for n in range(99)]", [0], [98], 1),
        ("{'n': pd.Series(range(99), range(1, 100))}", [0], [98], 1),
        ("__import__('numpy').eye(2).view(__import__('numpy').matrix)", [0, 1, 0], [1, 0, 1], 0),
        ("{n: -n for n in range(99)}", [0, 0], [98, -98], 1),
        ("__import__('polars').Series('n', range(99))", [0], [98], 1),
    ],
)
def test_a_table_keeps_its_labels_and_both_ends(value, first, last, note):
    import pandas as pd

    from generator.worker.tables import to_table

    table = to_table(eval(value, {"pd": pd}))
    assert (table.rows[0], table.rows[-1], bool(table.note)) == (first, last, note)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hw.py", "hw.ipynb"])
def test_charts_are_published_as_data_and_open_nothing(tmp_path, name):
    refuse = """
        def refuse(event, _):
            assert event not in ("socket.bind", "socket.connect", "webbrowser.open"), event
        sys.addaudithook(refuse)
    """
    outputs = run(
        tmp_path,
        name,
        "import plotly.graph_objects as go, plotly.io as pio, plotly.offline as py\n"
        "fig = go.Figure(go.Bar(y=[3, 1])); fig.show()",
        "pio.renderers.default = 'browser'\nfig",
        "fig.show(renderer='notebook'); py.plot(fig);",
        "import altair as alt\n"
        "if 'browser' in alt.renderers.names(): alt.renderers.enable('browser')\n"
        "chart = alt.Chart(alt.Data(values=[{'a': 1}])).mark_bar().encode(x='a:Q'); chart.show()",
        "chart | chart",
        "open('own.js', 'wb').write(py.get_plotlyjs().encode());",
        before=refuse,
    )
    forms = [[{*output.data} - {"text/plain"} for output in cell] for cell in outputs.cells]
    assert forms[:3] == [[{"application/vnd.plotly.v1+json"}]] * 3
    assert [[kind[:24] for (kind,) in cell] for cell in forms[3:5]] == [
        ["application/vnd.vegalite"]
    ] * 2
    assert outputs.cells[0][0].data["application/vnd.plotly.v1+json"]["data"][0]["y"] == [3, 1]
    assert outputs.assets == {"plotly.min.js": (tmp_path / "own.js").read_bytes()}
