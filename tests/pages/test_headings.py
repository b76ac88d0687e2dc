import pytest
from support import markdown, notebook

from generator.errors import ReportError
from generator.pipeline.build import build
from generator.project.inputs import Inputs


@pytest.mark.parametrize(
    ("text", "title", "levels"),
    [
        ("", None, []),
        ("#1 is best", None, []),
        ("## Data\n\n### Rows\n\n## Fit", None, [2, 3, 2]),
        ("### Data\n\n### Fit", None, [2, 2]),
        ("## Homework\n\n### Data\n\n### Fit", "Homework", [2, 2]),
        ("Lin, B123\n\n# Homework\n\n## Data", "Homework", [2]),
        ("# Homework\n\n# Data\n\n## Rows\n\n# Fit", "Homework", [2, 3, 2]),
        ("# Homework\n\n## Data\n\n# Appendix\n\n## Code", "Homework", [2, 2, 3]),
        ("# Problem 1\n\n## a\n\n# Problem 2", None, [2, 3, 2]),
        ("# 一、資料\n\n# 二、方法", None, [2, 2]),
        ("# Introduction\n\n# Method", None, [2, 2]),
        ("<h2></h2>\n\n### ML 101\n# Homework\n## Data", "Homework", [3, 2]),
        ("Homework\n===\n###### tags: `ML`", "Homework", []),
        ("<center><font size=6>Homework</font></center>\n\n## Data", "Homework", [2]),
        ("#Homework\n##Data", "Homework", [2]),
        ('<div align="center">\n<h1>Homework</h1>\nLin\n</div>\n\n## Data', "Homework", [2]),
        ("---\ntitle: Homework\n---\n# Homework\n## Data", "Homework", [2]),
        ("---\ntitle: A & B\n---\n# Data\n# Fit", "A &amp; B", [2, 2]),
        ("---\ntitle: Seed, <%= seed %>\n---\n# Seed, <%= seed %>", "Seed, 0", []),
        ("---\ntags: ML\n---\n# Homework", "Homework", []),
    ],
)
def test_a_page_finds_its_title(write, text, title, levels):
    article = write(text)
    assert (article.title, article.has_title) == (title or "Fallback", title is not None)
    assert [heading.level for heading in article.headings] == levels


@pytest.mark.parametrize(
    ("fragment", "anchor"),
    [
        ("1-1-what-s-new", "1-1-what-s-new"),
        ("11-whats-new", "1-1-what-s-new"),  # GitHub
        ("1.1-What's-new?", "1-1-what-s-new"),  # Jupyter
        ("%E8%B3%87%E6%96%99", "資料"),
        ("資料-1", "資料-3"),
        ("The-$\\lambda$-path", "the-path"),
        ("mine", "mine"),
        ("Homework", "content"),
        ("top", "content"),
    ],
)
def test_a_link_may_use_another_sites_anchor(write, fragment, anchor):
    headings = "## 1.1 What's new?\n## 資料\n## 資料\n## The $\\lambda$ path\n<a name=mine></a>"
    article = write(f"# Homework\n[a](#{fragment})\n{headings}")
    assert f'<a href="#{anchor}">' in article.parts[0].text
    assert anchor in [*article.anchors, "content"]


def test_an_authors_id_cannot_take_the_layouts(write):
    text = write('<p id="contents">a</p>\n\n[b](#contents)').parts[0].text
    assert text == '<p id="contents-0">a</p>\n<p><a href="#contents-0">b</a></p>'


def test_a_subtitle_and_an_abstract_open_the_text(write):
    article = write("---\nsubtitle: Part 2\nabstract: We *fit*.\n---\n# Homework\n\n$ x $")
    assert (article.title, article.summary) == ("Homework", "Part 2")
    assert "<blockquote><p>We <em>fit</em>.</p>" in article.parts[0].text
    assert [line for line, _ in article.notices] == [7]


def test_a_fault_in_the_title_is_located(write):
    with pytest.raises(ReportError, match=r"en\.md:3: There is no value 'sed'"):
        write("---\ntags: a\ntitle: <%= sed %>\n---")


def test_front_matter_that_nothing_reads_gets_a_notice(write):
    article = write("---\nName: A\nID: 123\ntoc: true\nautor: B\nformat:\n  html: a\n---")
    assert [(line, message.split("'")[1::2]) for line, message in article.notices] == [
        (2, ["Name"]),
        (3, ["ID"]),
        (5, ["autor", "author"]),
    ]


def test_toc_lists_the_sections(write):
    text = write("# T\n[TOC]\n## A\n### B").parts[0].text
    assert '<li class="level-2"><a href="#a">A</a></li><li class="level-3"><a href="#b">' in text


@pytest.mark.parametrize("target", ["two.md", "../two/en.md", "../two/", "two.html"])
def test_a_link_to_another_pages_source_leads_to_the_page(write, target):
    assert [link.address for link in write(f"[a]({target}#fit)").links] == ["en/two.html#fit"]


def test_githubs_anchor_works_from_another_page(draft):
    draft.write("en.md", "# Home\n\n[a](one/en.md#1.1-Fit)")
    assert 'id="11-fit"' in draft.shows("## 1.1 Fit")
    assert "one.html#11-fit" in (draft.site / "en/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["other.md", "data", "../private.csv", ".env"])
def test_a_link_to_what_is_not_published_is_text(write, folder, target):
    (folder / "data").mkdir()
    for name in ("other.md", "../private.csv", ".env"):
        (folder / name).write_text("secret")
    article = write(f"[a]({target})", document=folder / "report.md")
    assert (article.parts[0].text.strip(), article.files) == ("<p><span>a</span></p>", {})
    assert [line for line, _ in article.notices] == [1]


@pytest.mark.parametrize(
    ("link", "message"),
    [("dat.csv", "Did you mean 'data.csv'"), ("#ft", "this page has no section 'ft'")],
)
def test_a_dead_link_in_one_notebook_is_about_its_own_files(tmp_path, link, message):
    (tmp_path / "data.csv").touch()
    (tmp_path / "hw.ipynb").write_text(notebook(markdown(f"[a]({link})")))
    with pytest.raises(ReportError, match=f"Markdown cell 1, line 1: Broken link.*{message}"):
        build(Inputs(tmp_path / "hw.ipynb"), saved=True)
