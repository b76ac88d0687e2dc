import re

import pytest

from generator.errors import ReportError
from generator.pages.fragments import plain_text, prefixed

BIBTEX = r"""
@book{Mue, author = {M{\"u}ller, Anna and van Dijk, B. and others}, title = {{SVM}s \& more},
  publisher = {Acme}, year = 2020}
@article{lin, author = {林小明}, title = {On $k$ means: 50% <less>}, journal = {J. Fits},
  volume = 3, number = 2, pages = {1--9}, doi = {10.1/a_b}}
@misc{bare, howpublished = {\url{https://example.org/~a}}}
"""


@pytest.fixture
def bibliography(folder):
    (folder / "refs.bib").write_text(BIBTEX, encoding="utf-8")
    return folder / "refs.bib"


def whole(article):
    return "".join(part.text for part in article.parts)


def test_footnotes_are_numbered_as_they_are_met(write):
    text = "a[^z] b[^1] c[^z] d^[In *place*.]\n\n"
    text += "[^1]: One\nmore.\n[^z]: Zed $x$.\n\n    Again.\n\nEnd."
    html = whole(write(text))
    assert plain_text(re.sub("</?sup[^>]*>|↩.", "", html).replace("<li", " <li")) == (
        "a1 b2 c1 d3 End. Zed x. Again. One more. In place."
    )
    joined = prefixed(html, "one.")
    assert set(re.findall('href="#(.*?)"', joined)) == set(re.findall('id="(.*?)"', joined))
    assert 'id="one.fn.1"' in joined


def test_a_summary_has_no_footnote_marks(write):
    assert write("# T\n\na[^1].\n\n[^1]: b").summary == "a."


def test_works_are_numbered_and_listed(write, bibliography):
    text = "[@lin; @Mue], [see @lin, p. 3; @bare] `[@code]` [a@b.org]"
    article = write(text, bibliography=bibliography)
    assert plain_text(article.parts[0].text) == "[1, 2], [see 1, p. 3; 3] [@code] [a@b.org]"
    assert [heading.text for heading in article.headings] == ["References"]
    assert [*map(plain_text, re.findall("<li.*?</li>", whole(article)))] == [
        "林小明. On k means: 50% <less>. J. Fits, 3(2), 1–9. https://doi.org/10.1/a_b",
        "Anna Müller, B. van Dijk et al. SVMs & more. Acme, 2020.",
        "https://example.org/~a.",
    ]


def test_the_list_goes_under_the_authors_own_heading(write, bibliography):
    article = write("# T\n[@lin]\n## 5. Bibliography", bibliography=bibliography)
    assert len(article.headings) == 1
    assert 'id="ref.1"' in article.parts[-1].text


def test_faults_are_located(write, bibliography):
    with pytest.raises(ReportError, match=r"en\.md:2: .* no entry 'linn'\. Did you mean 'lin'"):
        write("a\n[@linn]", bibliography=bibliography)
    bibliography.write_text("@book{a, title = {A}}\n\n@book{b, title = {B} year = 1}")
    with pytest.raises(ReportError, match=r"refs\.bib:3: Bad BibTeX"):
        write("[@b]", bibliography=bibliography)
    bibliography.write_text("@book{a, title = {A}}\n@book{a, title = {B}}")
    with pytest.raises(ReportError, match=r"refs\.bib:2: Line 1 gives another work the key 'a'"):
        write("[@a]", bibliography=bibliography)


UNCITED = """% Kept by lin@example.org
@string{jf = "J. Fits"}
@book{twice, title = {A}} @book{twice, title = {B}}
@book{broken, title = {Never closed
@proceedings{DBLP:conf/fit/20, title = {Fits 2020}, editor = {Ed}, year = {2020}}
"""


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ("title={A}, month=june, title={B}, journal=JF # { Letters}", "A. J. Fits Letters."),
        ("title={A}, % year={1},\n% b@c.org\n date={2020-03-01}", "A. 2020."),
        ("author={李, 航 and 周志华 and others}", "李航, 周志华等."),
        ("author={King, Jr, Martin and Lee, Al, Jr.}", "Martin King Jr, Al Lee Jr."),
        ("author={family=Dijk, given=B., prefix=van, useprefix=true}", "B. van Dijk."),
        (r"author={Mar{\'{\i}}a {\v S}t\c{c}\o{}\ss and {Fit and Co}}", "María Štçøß, Fit and Co."),
        (r"title={A {\textbar} <i>b</i> &amp; <scp>C</scp> \&amp; \emph{d}}", "A | b & C & d."),
        (
            r"title={{\textless}i{\textgreater}k{\textless}/i{\textgreater} in \LaTeX{}?}",
            "k in LaTeX?",
        ),
        (r"title={{\(k\)} {$\alpha$}, \$5, $\nonsense$}", "k α, $5, $nonsense$."),
        ("eprint={1706.03762}, archivePrefix={arXiv}", "https://arxiv.org/abs/1706.03762"),
        (
            "journal={arXiv preprint arXiv:1412.6980}",
            "arXiv preprint arXiv:1412.6980. https://arxiv.org/abs/1412.6980",
        ),
        ("eprint={1706.03762}, eprinttype={jstor}", ""),
        (r"DOI={10.1/A\_1<2>}, url={http://dx.doi.org/x}", "https://doi.org/10.1/A_1%3C2%3E"),
        ("title={A}, crossref={DBLP:conf/fit/20}", "A. Fits 2020, 2020."),
    ],
)
def test_exported_entries_are_read(write, bibliography, fields, shown):
    bibliography.write_text(f"{UNCITED} @Article{{DBLP:a/B-1, {fields} }}", encoding="utf-8")
    assert plain_text(write("[@DBLP:a/B-1]", bibliography=bibliography).parts[-1].text) == (
        f"References {shown}".strip()
    )


def test_a_bare_key_names_its_authors(write, bibliography):
    article = write(
        "@Mue, {cite:t}`lin`, {cite}`bare,lin`; ask @nobody.", bibliography=bibliography
    )
    assert (
        plain_text(article.parts[0].text) == "Müller et al. [1], 林小明 [2], [3, 2]; ask @nobody."
    )


def test_every_language_has_the_list(draft):
    draft.in_chinese_too("[@lin]", "[@lin]").write("refs.bib", BIBTEX.replace("林小明", "王乾"))
    draft.edit("report.toml", "chapters", 'bibliography = "refs.bib"\nchapters')
    assert re.search('(?s)id="references">参考文献<.*王乾', draft.text("zh-Hans"))


def test_cited_works_are_read_again_only_when_they_may_have_changed(draft, monkeypatch):
    draft.write("one/chapter.toml", 'bibliography = "refs.bib"')
    draft.write("one/refs.bib", "@book{a, title={First}}\n@book{b, title={Second}}")
    assert "First" in draft.shows("[@a]")
    with monkeypatch.context() as patch:
        patch.delattr("generator.pages.article.works.read_works")
        assert "First" in draft.shows("As [@a] says.")
    assert "Second" in draft.shows("As [@b] says.")
    draft.write("one/refs.bib", "@book{b, title={Revised}}")
    assert "Revised" in draft.shows("As [@b] says.")
