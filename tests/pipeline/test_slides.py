"""`fitbook slides`: where its sections start, and what its file holds."""

import re

import pytest
from support import fitbook, markdown, notebook, words


def sections(file):
    """The words of each section, with | for a pause and its notes in brackets."""
    found = re.findall(
        r'<section class="slide"[^>]*>(.*?)</section>', file.read_text("utf-8"), re.S
    )
    found = [text.replace('<div class="pause">', " | ") for text in found]
    return [words(re.sub(r"<aside[^>]*>(.*)</aside>", r"[ \1 ]", t, flags=re.S)) for t in found]


def cell(kind, text):
    return markdown(text, metadata={"slideshow": {"slide_type": kind}})


CASES = {
    "headings.md": (
        "# T\n\nlead\n\n## A\n\na\n\n### B\n\n#### C\n\nc\n\n---\n\nd\n\n---\n\n## E\n\n---\n",
        ["T lead", "A a", "B C c", "d", "E"],
    ),
    "nested.md": ("# T\n\n> ## A\n>\n> ---\n\n```\n---\n```\n", ["T A ---"]),
    "script.py": (
        "# %% [markdown]\n# # T\n#\n# ## A\n\n# %%\nprint(6*7)\n",
        ["T", "A print ( 6 * 7 ) 42"],
    ),
    "metadata.ipynb": (
        notebook(
            cell("slide", "# T\n\nme"),
            cell("slide", "## A\n\n## B[^n]"),
            cell("fragment", "c"),
            cell("notes", "say"),
            markdown("d\n\n[^n]: note"),
            cell("subslide", "e"),
            cell("skip", "## secret"),
        ),
        ["T me", "A B 1 | c d [ say ]", "e", "note ↩︎"],
    ),
    "only-skips.ipynb": (
        notebook(markdown("# T"), markdown("## A"), cell("skip", "## secret"), markdown("## B")),
        ["T", "A", "B"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_sections_start_at_headings_and_rules_or_as_the_metadata_says(tmp_path, name):
    source, expected = CASES[name]
    (file := tmp_path / name).write_text(source, encoding="utf-8")
    fitbook("slides", file, check=True)
    assert sections(file.with_suffix(".slides.html")) == expected
    assert "secret" not in file.with_suffix(".slides.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--code", "hide"], ["T", "A one", "B two Answer yes"]),
        (["--no-answers"], ["T", "A print ( x ) one", "B"]),
        (
            ["--code", "appendix", "--no-answers"],
            ["T", "A Code 1 ↓ one", "B", "Appendix: code Code 1 ↑ print ( x )"],
        ),
    ],
)
def test_code_and_answers_are_as_the_options_say(tmp_path, options, expected):
    def code(source, text, **metadata):
        outputs = [{"output_type": "stream", "name": "stdout", "text": text}]
        return {"source": source, "outputs": outputs, "metadata": metadata}

    cells = [
        markdown("# T\n\n## A"),
        code("print(x)", "one"),
        markdown("## B"),
        code("solve", "two", tags=["solution"]),
        markdown("<details class='answer'><summary>Answer</summary>yes</details>"),
        code("secret", "secret", slideshow={"slide_type": "skip"}),
    ]
    (tmp_path / "hw.ipynb").write_text(notebook(*cells))
    fitbook("slides", tmp_path / "hw.ipynb", "--saved", *options, check=True)
    assert sections(next(tmp_path.glob("*.slides.html"))) == expected


def test_links_lead_to_slides_or_else_are_text_and_no_site_has_the_slides_files(draft):
    draft.write("en.md", "# Home\n\nSee [it](one.html#part).\n")
    draft.write("one/en.md", "# One\n\nBack [home](index.html).\n\n## Part\n\nText.\n")
    fitbook("slides", draft.root, check=True)
    whole = (draft.root / "report.slides.html").read_text("utf-8")
    assert re.findall(r'<a href="#([^"]*)"', whole) == ["one.part", "index"]
    assert ' id="one.part"' in whole
    assert ' id="index"' in whole

    fitbook("slides", draft.root, "--chapter", "one", check=True)
    assert sections(draft.root / "one.slides.html") == ["Test One Back home .", "Part Text."]
    assert "<a >home</a>" in (draft.root / "one.slides.html").read_text("utf-8")

    draft.build()
    assert not [*draft.site.rglob("*deck*"), *draft.site.rglob("*slides*")]


def test_only_fitbooks_own_file_is_replaced(tmp_path):
    (tmp_path / "talk.md").write_text("# Talk\n")
    for _ in range(2):
        fitbook("slides", tmp_path / "talk.md", check=True)
    (tmp_path / "talk.slides.html").write_text("from nbconvert")
    assert "won't replace it" in fitbook("slides", tmp_path / "talk.md").stderr
    assert (tmp_path / "talk.slides.html").read_text() == "from nbconvert"
