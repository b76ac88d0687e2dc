import pytest

from generator.pages.markup import render_markdown
from generator.pages.markup.sanitise import sanitise


@pytest.mark.parametrize(
    ("html", "clean"),
    [
        ("<script>alert(1)</script><style>p {}</style>a", "a"),
        ('<p id="content" class="bar" onclick="f()">a', "<p>a</p>"),
        ('<a href="javascript:f()">a</a><a href="data:text/html,b">b</a>', "<a>a</a><a>b</a>"),
        ('<p style="position: fixed; color: red">a</p>', '<p style="color:red">a</p>'),
        ('<img src="data:image/png;base64,AA==">', '<img src="data:image/png;base64,AA==">'),
        ("</div></main>a", "a"),
        ('<p style="background: URL(a.png); color: red">a</p>', '<p style="color:red">a</p>'),
        ('<p style="background: u\\72gb(a)">a</p>', '<p style="">a</p>'),
        (
            '<audio autoplay><source src="data:audio/wav,a">Your browser does not…</audio>',
            '<audio controls=""><source src="data:audio/wav,a"></audio>',
        ),
    ],
)
def test_only_harmless_html_is_kept(html, clean):
    assert sanitise(html) == clean


def test_a_styled_frame_keeps_its_colours():
    import pandas as pd

    html = sanitise(pd.DataFrame({"a": [1, 2]}).style.highlight_max(color="gold").to_html())
    assert '<td style="background-color:gold">2</td>' in html
    assert "T_" not in html
    bars = sanitise(pd.DataFrame({"a": [1, 2]}).style.bar(color="red").to_html())
    assert "linear-gradient(90deg, red 50.0%, transparent 50.0%)" in bars


def test_displayed_markdown_has_maths_and_cites_nothing():
    html = render_markdown("**a** $x$ <%= b %>")
    assert html.strip() == "<p><strong>a</strong> <math><mi>x</mi></math> &lt;%= b %&gt;</p>"
    assert "\\nonsense" in render_markdown("$\\nonsense$")
