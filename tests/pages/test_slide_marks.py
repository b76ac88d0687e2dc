"""A notebook's slide metadata, as markers in its article."""

import re

from tests.support import markdown, words

SCRIPT = """
# %% [markdown] slideshow={"slide_type": "slide"}
# # Talk
#
# Opening.

# %% slideshow={"slide_type": "fragment"}
print("one")

# %% [markdown]
# ## Next

# %% [markdown] {"slideshow": {"slide_type": "notes"}}
# Aside.
"""


def slide(kind):
    return {"slideshow": {"slide_type": kind}}


def test_each_cell_has_a_mark_in_a_notebook_or_a_script(draft):
    draft.with_notebook(
        markdown("# Talk\n\nOpening.", metadata=slide("slide")),
        {"source": 'print("one")', "metadata": slide("fragment")},
        markdown("## Next", metadata=slide("")),
        markdown("Aside.", metadata=slide("notes")),
    )
    for page in draft.text(), draft.with_script(SCRIPT).text():
        _, *pieces = re.split(r'<div class="slide-mark" data-slide="(.*?)"></div>', page)
        assert pieces[::2] == ["slide", "fragment", "-", "notes"]
        assert [words(piece).split()[-1] for piece in pieces[1::2]] == [
            "Opening.",
            "one",
            "Next",
            "Aside.",
        ]
    assert "Talk Opening." in words((draft.site / "en/index.html").read_text("utf-8"))


def test_a_notebook_without_slides_has_no_marks(draft):
    assert "slide-mark" not in draft.with_notebook(markdown("Text.", metadata=slide(""))).text()
