"""What a student version leaves out, and what `code` hides. Every secret starts with ZQ."""

import base64
import json
import re

import pytest

from generator.errors import ReportError
from tests.support import fitbook, markdown, notebook, snapshot, words

SOLUTION = {"tags": ["solution"]}
GRADED = {"nbgrader": {"solution": True}}
PLOT = "import matplotlib.pyplot as plt\nplt.figure(); plt.title('{}')\n"


def secrets(data):
    """Those in the bytes, or in any base64 among them."""
    found = set(re.findall(rb"ZQ[a-z]{4,}\b|97531", re.sub(rb"base64,[\w+/=]+", b"", data)))
    for encoded in re.findall(rb"base64,([\w+/=]+)", data):
        found |= secrets(base64.b64decode(encoded))
    return found


def leaks(site):
    files = snapshot(site).items()
    return {s for name, data in files for s in secrets(name.encode() + b" " + data)}


def test_no_trace_of_an_answer_stays_in_a_site_that_had_them(draft):
    draft.with_script(
        "public, secret, third = 24680, 97531, 97531\nwords = 'ZQword'\n"
        "frame = {'a': ['ZQtable']}\nprint('shown')\n"
        "# %%\nprint('ZQplaced')\n"
        f"# %% ZQheading tags=['solution']\n{PLOT.format('ZQplot')}plt.savefig('p.png')\n"
        "def helper():\n    print('ZQprinted')\nhelper()\n"
        "# %%\ndef f():\n    ### BEGIN SOLUTION\n    return 'ZQbody'\n    ### END SOLUTION\n"
        f"# %%\n{PLOT.format('given')}plt.show()\n"
    )
    draft.write("one/ZQfile.txt", "ZQlinked")
    text = """# One

<% set twice = 2 * third %>
Given <%= public %>.[^kept] [Source](hw.py)

![](output:all)

![](figure:*)

![](figure:1)

![](p.png)

![](code:hw)

![](code:hw:helper)

<details class="answer"><summary>See</summary>

<%= secret %> <%= twice %> <%= words %> [file](ZQfile.txt) ZQtext[^gone] `</details>`

<details><summary>More</summary>ZQinner</details>

![](table:frame) ZQcaption

![](cell:2)

</details>

<details><summary><b>Show the solution</b></summary>ZQplain</details>

::: {.callout-tip collapse="true"}
## Answer 2
::: info
ZQnested
:::
ZQcallout
:::

```{solution}
ZQdirective
```

> [!answer]-
> ZQquote

<!-- BEGIN SOLUTION -->
ZQblock
<!-- END SOLUTION -->

<details><summary>Why this solution fails</summary>Hint.</details>

[^gone]: ZQnote[^deeper]

    ZQindented

[^deeper]: ZQdeeper

[^kept]: Kept note.
"""
    draft.write("one/en.md", text)
    draft.edit("one/hw.py", "97531, 97531\nwords = 'ZQword'", "97530 + 1, 97530 + 1\nwords = W")
    draft.edit("one/hw.py", "public,", "W = 'ZQ' + 'word'\npublic,")
    draft.edit("one/hw.py", "'ZQtable'", "'ZQ' + 'table'")
    draft.build()
    written = set(re.findall(rb"ZQ[a-z]+", (text + draft.read("one/hw.py")).encode()))
    assert leaks(draft.site) == written | {b"ZQword", b"ZQtable", b"ZQlinked", b"97531"}

    said = draft.notices(answers=False)
    assert leaks(draft.site) == set()
    assert any("Solutions still run" in notice for notice in said)
    page = (draft.site / "en/one.html").read_text("utf-8")
    for kept in ("24,680", "Kept note.", "shown", "Hint.", "YOUR CODE HERE", "YOUR ANSWER HERE"):
        assert kept in words(page)
    assert ">given<" in page
    results = json.loads((draft.site / "results.json").read_bytes())
    assert results["chapters"]["one"] == {"public": 24680}


@pytest.mark.parametrize("options", [[], ["--saved"]])
def test_a_notebook_loses_its_solutions_and_keeps_later_outputs(tmp_path, options):
    def code(source, text="", name="stdout", **metadata):
        outputs = [{"output_type": "stream", "name": name, "text": text}]
        return {"source": source, "metadata": metadata, "outputs": outputs}

    body = "def f():\n    ### BEGIN SOLUTION\n    return len('ZQbody')\n    ### END SOLUTION"
    tests = "assert f()\n### BEGIN HIDDEN TESTS\nprint('ZQhidden')\n### END HIDDEN TESTS"
    (file := tmp_path / "hw.ipynb").write_text(
        notebook(
            markdown("# Homework\n\n[Notebook](hw.ipynb), [all](hw.html)"),
            markdown("ZQtagged", metadata=SOLUTION),
            markdown("ZQgraded", metadata=GRADED),
            markdown("Task.\n\n=== BEGIN MARK SCHEME ===\nZQscheme\n=== END MARK SCHEME ==="),
            code("#| fig-cap: ZQcaption\nn = 6; print('ZQout')", "ZQout", **SOLUTION),
            code("print('ZQwhole')", "ZQwhole", **GRADED),
            code(body, **GRADED),
            code(tests, "ZQhidden"),
            code("f();", "UserWarning: slow\n  return len('ZQbody')", "stderr"),
            markdown('<details class="answer">'),
            code("print('ZQfolded')", "ZQfolded"),
            markdown("</details>"),
            code("print(f() * n)", "36"),
        )
    )
    (tmp_path / "hw.html").write_text("ZQteacher")
    done = fitbook("build", file, "--no-answers", *options)
    page = (tmp_path / "hw.student.html").read_bytes()
    assert secrets(page + done.stderr.encode()) == set()
    text = re.sub(r"\s", "", words(page.decode()))
    for kept in ("Task.", "YOURANSWERHERE", "deff():#YOURCODEHERE", "assertf()", "*n)36"):
        assert kept in text


def test_an_experiment_publishes_only_what_the_questions_cite(draft):
    draft.with_experiment()
    draft.write("one/en.md", "<%= total %>\n\n<details class='answer'><%= name %></details>")
    whole = draft.results()
    draft.edit("report.toml", "title", "answers = false\ntitle")
    assert "name" in whole
    assert draft.results() == {"total": whole["total"]}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\n# BEGIN SOLUTION", "cell 1, line 2: BEGIN SOLUTION is never closed"),
        ("# BEGN SOLUTION\nx = 1\n# END SOLUTION", "cell 1, line 3: END SOLUTION ends nothing"),
    ],
)
def test_a_block_with_one_end_stops_the_build(draft, code, message):
    with pytest.raises(ReportError, match=message):
        draft.with_notebook(code).build(answers=False, keep_going=True)


def test_code_is_hidden_or_moved_in_every_language(draft):
    text = "[Source](hw.py)[^1]\n\n![](cell:1)\n\n- ![](cell:2)\n\n[^1]: Note."
    draft.in_chinese_too(text, text).with_script("ZQfirst = 6\n# %%\nprint(ZQfirst * 7)\n")
    draft.build()
    assert leaks(draft.site) == {b"ZQfirst"}
    draft.build(code="hide")
    assert leaks(draft.site) == set()
    assert "42" in words((draft.site / "zh-Hans/one.html").read_text("utf-8"))

    draft.build(code="appendix")
    for name, title in [("en/one", "Appendix: code"), ("print/zh-Hans", "附录：代码")]:
        page = (draft.site / f"{name}.html").read_text("utf-8")
        before, _, after = page.rpartition(title)
        assert "ZQfirst" not in before
        assert after.count("ZQfirst") == 2
        links = re.findall(r'<p id="([^"]*)" class="to-code"><a href="#([^"]*)"', page)
        assert len(links) == 4
        assert {(there, here) for here, there in links} == set(links)
