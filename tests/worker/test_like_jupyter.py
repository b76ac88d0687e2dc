"""Each cell shows what a real Jupyter kernel shows for it."""

import os
import re
from itertools import groupby

import nbformat
import pytest
from nbclient import NotebookClient
from worker.running import run

from generator.exhibits import Table
from generator.outputs import Drawing, Text
from generator.pages.exhibits.tables import formatted_rows

pytestmark = pytest.mark.slow

NOTEBOOKS = {
    "values": [
        "x = 3\nx + 1",
        "Out[1], _, In[1], _1",
        "x;",
        "x  # not silenced;",
        "'hello'",
        "{'key': b'abc'}",
        "print('a'); display('b', 2); print('c', end='')\n[x] * 40",
        "if x:\n    x",
        "from collections import *\nCounter('abca'), defaultdict(list, a=[1]), {3, 1}, int, len",
        "class Rich:\n    def __repr__(self): return 'rich'\n"
        "    def _repr_html_(self): return '<b>rich</b>'\n"
        "    def _repr_latex_(self): return '$r$'\nRich()",
        "class Own:\n    def _ipython_display_(self): print('own')\nOwn()",
        "from IPython.display import *\ndisplay(Markdown('*a*'), JSON({'a': [1]}), Math('x^2'))",
        "handle = display(1, display_id=True); handle.display(1)",
        "handle.update('new'); print('after')",
        "for n in range(3):\n    clear_output(wait=True); print(n)",
        "import asyncio\nawait asyncio.sleep(0, 'slept')",
        "import sys; print('中文'); print('odd', file=sys.stderr)",
        "from IPython.core.interactiveshell import InteractiveShell\n"
        "InteractiveShell.ast_node_interactivity = 'all'",
        "1\nfor n in 2, 3: n",
    ],
    "magics": [
        "name = 'you'\n!echo hello {name} $name",
        "lines = !echo one\nlines",
        "def shout():\n    word = 'local'\n    !echo {word}\nshout()",
        "import pandas as pd, matplotlib.pyplot as plt\n%matplotlib inline\n%precision 2\n1 / 3",
        "%%capture kept\n!echo x\ndisplay(pd.DataFrame({'a': [1]}))\nplt.plot([1]); plt.show()\n5",
        "kept.stdout.strip(), len(kept.outputs)",
        "kept.outputs[0].display(); kept.outputs[1].display()",
        "%%capture\nplt.plot([2])",
        "%%writefile helper.py\ndef f(): return 1",
        "%load_ext autoreload\n%autoreload 2\nfrom helper import f\nf()",
        "import os, time\nwith open('helper.py', 'w') as file: file.write('def f(): return 22')\n"
        "os.utime('helper.py', (time.time() + 5,) * 2)",
        "f()",
        "%%writefile other.py\nmade = 4\nprint(__name__)",
        "%run other.py\nmade",
        "%env COLOUR=red",
        "hook = lambda result: print('ran', result.result)\n"
        "get_ipython().events.register('post_run_cell', hook)",
        "7",
    ],
    "frames": [
        "import numpy as np, pandas as pd\n"
        "wide = pd.DataFrame(np.arange(8100).reshape(100, 81)).add_prefix('c')\nwide.head()",
        "wide",
        "print(wide.head(2))",
        "fig2 = wide[['c1', 'c2']]\nfig2.tail(3)",
        "axes = np.eye(2)\naxes.sum(0)",
        "wide.groupby(wide.c0 % 2)[['c1']].max()",
        "pd.Series([0, 0, 0, 1, 1, 2]).value_counts().to_frame('n')",
        "pd.set_option('display.max_rows', 4, 'display.max_columns', 6)\nwide",
        "pd.set_option('display.max_rows', 30, 'display.min_rows', None)\nwide",
        "pd.set_option('display.max_rows', None, 'display.max_columns', None)\nwide",
        "pd.set_option('display.precision', 2)\n"
        "thirds = pd.DataFrame({'a': [1 / 3, 2000 / 3], 'b': [1e-9, 1], 'n': [1, 2]})\nthirds",
        "pd.options.display.float_format = '${:,.1f}'.format\nthirds * 10",
        "with pd.option_context('display.max_rows', 2): display(wide[['c0']] / 7)",
    ],
    "figures": [
        "import matplotlib.pyplot as plt, numpy as np\nplt.plot([1, 2])",
        "plt.plot([1, 2]); plt.xlim(0.0, 2.0)",
        "for n in range(3):\n    plt.hist([n]); print(n); plt.show()",
        "plt.figure(); plt.plot([1]); plt.figure(); plt.imshow(np.eye(2));",
        "plt.plot([1]); plt.savefig('a.png'); plt.close()",
        "plt.plot([1]); plt.savefig('b.png'); plt.xticks([0]); plt.show()",
        "fig = plt.figure(); ax = fig.add_subplot(projection='3d'); ax.plot([0, 1], [0, 1]);",
        "ax.view_init(80, 10); fig",
        "fig",
        "from IPython.display import clear_output\n"
        "for n in range(3):\n    clear_output(wait=True); plt.plot([n]); plt.show()",
        "plt.plot([1]); display(plt.gcf()); clear_output()",
        "from matplotlib.animation import FuncAnimation\nfig, ax = plt.subplots(figsize=(1, 1))\n"
        "FuncAnimation(fig, ax.plot, 2).save('a.gif', 'pillow'); plt.close()",
        "plt.rcParams['lines.linewidth'], plt.Normalize(0, 2)(1.0).item()",
    ],
}
# fitbook leaves out what a plotting call hands back, and a figure with nothing on it.
ARTIST = re.compile(r"\[?<matplotlib\.|<Figure .* with 0 Axes>")


def in_jupyter(folder, sources):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    environment.pop("PYTEST_CURRENT_TEST", None)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute(env=environment)
    return [list(filter(None, from_kernel(cell.outputs))) for cell in notebook.cells]


def from_kernel(outputs):
    for stream, pieces in groupby(outputs, lambda output: output.get("name")):
        if stream:
            yield stream, "".join(piece.text for piece in pieces).split()
            continue
        for data in (piece.data for piece in pieces):
            if "image/png" in data:
                yield "figure"
            elif 'class="dataframe"' in data.get("text/html", ""):
                body = data["text/html"].partition("<tbody>")[2].replace("...", "…")
                yield [re.findall("<t[dh]>(.*?)<", row) for row in body.split("<tr>")[1:]]
            elif not ARTIST.match(data["text/plain"]):
                yield dict(data)


def from_fitbook(output):
    if isinstance(output, Text):
        return "stdout" if output.kind == "printed" else "stderr", output.text.split()
    if isinstance(output, Table):
        return [[cell.text for cell in row] for row in formatted_rows(output)]
    return "figure" if isinstance(output, Drawing) else output.data


@pytest.mark.parametrize("sources", NOTEBOOKS.values(), ids=NOTEBOOKS)
def test_every_cell_shows_what_the_kernel_shows(tmp_path, sources):
    (theirs := tmp_path / "theirs").mkdir()
    cells = run(tmp_path, "hw.ipynb", *sources).cells
    for source, ours, expected in zip(sources, cells, in_jupyter(theirs, sources), strict=True):
        assert list(map(from_fitbook, ours)) == expected, source
