import json
import re
from xml.etree import ElementTree

import pytest

HOSTILE = "<b>*a*</b> & $x$ <%= 1 %> {0} [l](u) \\frac"


def test_values_are_cited_and_formatted(draft):
    draft.with_experiment("scale = 0.1")
    page = draft.shows(
        "<%= total %>; <%= total | percent %>; <%= datasets.sample.values | brief %>"
    )
    assert page == "<p>0.600; 60%; 0.1, 0.2 and 0.3</p>"


def test_statements_on_their_own_lines_leave_no_gap(draft):
    page = draft.shows("| n |\n|---|\n<% for n in [1, 2] %>\n| <%= n %> |\n<% endfor %>")
    assert page.count("<td>") == 2


@pytest.mark.parametrize(
    ("prose", "message"),
    [
        ("<%= totl %>", "There is no value 'totl'. Did you mean 'total'?"),
        ("<%= params.scal | digits(2) %>", "There is no value 'scal'. Did you mean 'scale'?"),
        ("<%= datasets.sample.values[7] %>", "There is no item 7 in this list of 3"),
        ("<%= params %>", "This is a group of values"),
        ("<%= total | digts %>", "Bad template tag"),
        ("[a](two.html)", "Broken link to 'two.html'"),
        ("[a](indx.md)", "Did you mean 'index.html'?"),
        ("[a](https://[insert link])", "is not a web address"),
        ("[](figure:lin)\n\n![A.](figure:line)", "Did you mean 'figure:line'?"),
        ("![A.](figure:lin)\nAs [](figure:line) shows.", "Did you mean 'line'?"),
        ("<% total %>", "between <% raw %> and <% endraw %>"),
        ("[a](one.html#ft)", "Did you mean 'fit'?"),
        ("[a](#ft)", "Did you mean 'fit'?"),
        ("[a](javascript:alert)", "is not a link"),
        ("[](table:sum)", "This page does not show table:sum"),
        ("![A.](figure:lin)", "Did you mean 'line'?"),
        ("![A.](figur:line)", "Did you mean 'figure'?"),
        ("**![A.](figure:line)**", "can't be in a heading, a link or emphasis"),
        ("![](code:experiment:rn)", "Did you mean 'run'?"),
        ("<%= scale %>", "Did you mean 'params.scale'?"),
        ("<%= chapters.on.total %>", "report.toml lists no chapter 'on'"),
        ("[a](htps://example.org)", "Start a web address with https://"),
        ("![A.](values.txt)", "This is not a picture"),
        ("![A.](photo.png)", "There is no file 'photo.png'"),
        ("![A.](../report.toml)", "This is not a picture"),
    ],
)
def test_a_fault_in_prose_is_located(draft, prose, message):
    error = draft.with_experiment().error(f"## Fit {{#fit}}\n\n<% set a = 1 %>\n\n{prose}")
    assert error.startswith("one/en.md:7: ")
    assert message in error


def test_exhibits_are_numbered_and_referred_to(draft):
    prose = "[](figure:line), [](table:sum), [](index.html)\n\n![A.](figure:line)\n\n![](table:sum)"
    page = draft.with_experiment().shows(prose)
    assert '<a href="#figure-1">Figure 1.1</a>, <a href="#table-1">Table 1.1</a>' in page
    assert '<a href="../en/index.html">Home</a>' in page
    assert (draft.site / "en/one/sum.csv").read_bytes() == b"n,values\r\nvalues,6.0\r\n"


def test_code_comes_from_the_real_source(draft):
    draft.with_experiment()
    assert "read_text" in draft.shows("![](code:experiment:run)")
    assert "figures" not in draft.text()
    draft.write("one/notes.py", "first = 1")
    assert "first" in draft.shows("![](code:notes)")
    draft.write("one/notes.py", "second = 2")
    assert "second" in draft.text()
    assert "default_rng" in draft.shows("![](code:generator.data.streams:stream)")


def test_a_chapters_own_image_is_published_and_followed(draft):
    for colour in ("red", "tan"):
        draft.write(
            "one/my photo.svg", f'<svg xmlns="http://www.w3.org/2000/svg" fill="{colour}"/>'
        )
        assert 'src="../files/one/my%20photo.svg"' in draft.shows("![A.](my%20photo.svg)\nMine.")
        assert colour in (draft.site / "files/one/my photo.svg").read_text("utf-8")


def test_users_text_stays_text(draft, page):
    draft.with_experiment(f"name = {json.dumps(HOSTILE)}")
    draft.edit("report.toml", '"Test"', json.dumps(HOSTILE))
    prose = '# <%= name %>\n\n<%= name %>\n\n$<%= name %>$\n\n![<%= name %> "](figure:line)\n\n'
    draft.write("one/en.md", prose + "![](table:sum)\n\n```python\n<%= name %>\n```")
    draft.build()
    page.goto((draft.site / "en/one.html").as_uri())
    for place in ("h1", ".name", "main > p", "mtext", ".legend li", "tbody th", "pre"):
        assert page.locator(place).first.text_content().strip() == HOSTILE
    assert page.title() == f"{HOSTILE} · {HOSTILE}"
    assert page.locator(".panels").get_attribute("aria-label").startswith(HOSTILE)
    assert HOSTILE in page.locator(".panel text").all_text_contents()
    assert HOSTILE in ElementTree.parse(draft.site / "en/one/line.svg").getroot().itertext()


def test_html_in_prose_is_text(draft):
    assert draft.shows("<script>a</script>") == "<p>&lt;script&gt;a&lt;/script&gt;</p>"


def test_a_reports_template_overrides_the_packaged_one_and_its_faults_are_located(draft):
    draft.write("../templates/chapter.html", "Mine: {{ articles[slug].title }}")
    draft.build()
    assert (draft.site / "en/one.html").read_text("utf-8") == "Mine: One"
    for fault in ("{{ titel }}", "{% if %}"):
        draft.write("../templates/chapter.html", f"\n{fault}")
        assert draft.error().startswith("templates/chapter.html:2: This template failed")


def test_an_own_experiments_numbers_read_as_a_scripts(draft):
    draft.with_experiment()
    cited = "<%= total * 0 + 0.9996 %> <%= total * 10000 %> <%= (total * 0 + 0.9996) | digits(3) %>"
    assert re.fullmatch(r"<p>0\.9996 \d+,000 1\.00</p>", draft.shows(cited))
