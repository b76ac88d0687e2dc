"""`fitbook word`, judged by the XML that it writes."""

import io
import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from PIL import Image

from generator.errors import ReportError
from generator.pipeline.destination import Destination
from generator.pipeline.formats.browser import find_browser
from generator.pipeline.formats.docx import pandoc
from generator.pipeline.formats.docx.pictures import Pictures
from tests.support import ROOT, fitbook, markdown, notebook

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
PACKAGED = (package := find_spec("pypandoc")) and Path(package.origin).with_name("files")
PANDOCS = {"on the path": shutil.which("pandoc"), "packaged": PACKAGED}

pytestmark = pytest.mark.skipif(not any(PANDOCS.values()), reason="this needs Pandoc")

PROSE = r"""---
title: 作業三
author: A. Student
bibliography: refs.bib
paper: Letter
font_size: 12
margin: 1in
columns: 2
---
## Method

See @tbl-scores, @fig-red, \eqref{last} and [@key].[^note] Again.[^note] `<w:br/>` & {{ x }}

1. $$\binom{n}{k} \label{first}$$

$$\begin{align} a &= b \nonumber \\ &= c \label{last} \end{align}$$

$\mathop{\max}\limits_{x} f$ and $\underbrace{\bar u}_v$

| Model | Score |
|---|--:|
| $y_1$ | 0.5 |

: Scores {#tbl-scores}

![Red](red.png){#fig-red}

![Sly](sly.svg)

[^note]: A note. ![](red.png)
"""


class Docx:
    def __init__(self, file, said):
        with ZipFile(file) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self.said = said
        self.xml = {
            name.removeprefix("word/"): ElementTree.fromstring(data)
            for name, data in self.parts.items()
            if name.endswith((".xml", ".rels"))
        }
        self.body = self.xml["document.xml"]
        self.pictures = [Image.open(io.BytesIO(d)) for n, d in self.parts.items() if "media" in n]

    def styled(self, style):
        paragraphs = self.body.iter(f"{W}p")
        return [said(p) for p in paragraphs if values(p, "pStyle") == [style]]

    def tables(self):
        tables = (table for table in self.body.iter(f"{W}tbl"))
        return [[[said(c) for c in r.iter(f"{W}tc")] for r in t.iter(f"{W}tr")] for t in tables]

    def has_colour(self, colour):
        counts = (picture.convert("RGB").getcolors(2**24) for picture in self.pictures)
        return any(colour == found for each in counts for _, found in each)


def said(element):
    signs = {f"{W}t": None, f"{M}t": None, f"{W}br": "\n"}
    found = (signs[each.tag] or each.text or "" for each in element.iter() if each.tag in signs)
    return "".join(found).replace("\u200b", "").strip()


def values(element, tag, name="val"):
    return [each.get(W + name) for each in element.iter(W + tag)]


def written(source, *options, **environment):
    out = source.parent / "out.docx"
    done = fitbook("word", source, "--out", out, *options, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return Docx(out, done.stdout + done.stderr)


def saved(folder, *outputs):
    """A notebook with these outputs saved in it."""
    shown = [{"output_type": "display_data", "metadata": {}, "data": data} for data in outputs]
    cell = {"source": "if x:\n    show()", "outputs": shown, "execution_count": 1}
    (file := folder / "saved.ipynb").write_text(notebook(markdown("# Saved"), cell), "utf-8")
    return file


@pytest.fixture(scope="module", params=PANDOCS)
def prose(request, tmp_path_factory):
    if not PANDOCS[request.param]:
        pytest.skip("there is no such Pandoc")
    folder = tmp_path_factory.mktemp("private-folder")
    Image.new("RGB", (40, 20), "red").save(folder / "red.png")
    Image.new("RGB", (40, 20), "blue").save(secret := folder / "secret.png")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">{}</svg>'
    shapes = f'<image href="{secret}" width="40" height="20"/><circle r="9" fill="lime"/>'
    (folder / "sly.svg").write_text(svg.format(shapes), "utf-8")
    (folder / "refs.bib").write_text("@book{key, title={A Book}, year=2000}", "utf-8")
    (folder / "hw.md").write_text(PROSE, "utf-8")
    return written(folder / "hw.md", **({"PATH": ""} if request.param == "packaged" else {}))


def test_the_structure_is_words_own(prose):
    assert prose.styled("Title") + prose.styled("Author") == ["作業三", "A. Student"]
    assert prose.styled("Heading1")[0] == "Method"
    assert prose.styled("TableCaption") == ["Table 1 Scores"]
    assert prose.styled("Bibliography") == ["[1]\tA Book. 2000."]
    assert prose.tables()[-1] == [["Model", "Score"], ["y1", "0.5"]]
    assert [note for note in map(said, prose.xml["footnotes.xml"]) if note] == ["A note."]
    assert "See Table 1, Figure 1, (2) and [1]. Again.1 <w:br/> & {{ x }}" in said(prose.body)


def test_a_picture_in_a_note_has_its_file(prose):
    [name] = re.findall(r'r:embed="(\w+)"', prose.parts["word/footnotes.xml"].decode())
    files = {each.get("Id"): each.get("Target") for each in prose.xml["_rels/footnotes.xml.rels"]}
    assert f"word/{files[name]}" in prose.parts


def test_every_style_is_defined_once(prose):
    defined = values(prose.xml["styles.xml"], "style", "styleId")
    parts = prose.body, prose.xml["footnotes.xml"]
    used = {style for part in parts for tag in ("pStyle", "rStyle") for style in values(part, tag)}
    assert [style for style in used if defined.count(style) != 1] == []


def test_equations_keep_their_shapes_and_numbers(prose):
    assert prose.tables()[:2] == [[["", "nk", "(1)"]], [["", "a=b", ""], ["", "=c", "(2)"]]]
    assert prose.body.find(f".//{W}tc//{W}numPr") is None  # the list's number stands outside
    order = [each.tag.removeprefix(M) for each in prose.body.find(f".//{M}dPr")]
    assert order[:3] == ["begChr", "sepChr", "endChr"]  # as the standard has it
    equations = [*prose.body.iter(f"{M}oMath")]
    assert equations[0].find(f".//{M}type").get(f"{M}val") == "noBar"
    assert [said(each) for each in equations[3:]] == ["maxxf", "uv", "y1"]
    assert equations[4].find(f".//{M}groupChr//{M}acc") is not None


def test_references_are_fields_that_lead_to_counted_numbers(prose):
    xml = prose.parts["word/document.xml"].decode()
    sequences = []
    for name in re.findall(r" REF (\w+)", xml):
        marked = re.search(rf'w:name="{name}"(.*?)<w:bookmarkEnd', xml)[1]
        sequences += re.findall(r"SEQ (\w+)", marked)
    assert sequences == ["Table", "Figure", "Equation", "Reference"]


def test_the_page_follows_the_settings(prose):
    assert values(prose.body, "pgSz", "w") == ["12240"] * 2  # 8.5 inches
    assert values(prose.body, "pgMar", "left") == ["1440"] * 2
    assert values(prose.body, "cols", "num") == ["1", "2"]
    assert values(prose.xml["styles.xml"], "sz")[0] == "24"
    assert values(prose.xml["styles.xml"], "rFonts", "eastAsia")[0] == "PMingLiU"


def test_it_holds_no_path_and_no_file_that_a_picture_names(prose):
    assert prose.has_colour((255, 0, 0))
    assert prose.has_colour((0, 255, 0))
    assert not prose.has_colour((0, 0, 255))
    for data in prose.parts.values():
        assert not re.search(rb"private-folder|-fitbook", data)


def test_outputs_are_shown_or_named(tmp_path):
    heads = "".join(f"<th>column_{n}</th>" for n in range(30))
    cells = "".join(f'<td style="background-color: red">{n}.123456</td>' for n in range(30))
    wide = f"<table><thead><tr><th></th>{heads}</tr></thead><tr><th>mean</th>{cells}</tr></table>"
    file = saved(
        tmp_path,
        {"text/html": wide},
        {"text/latex": r"$\binom{n}{k}$"},
        {"text/plain": "\n".join(f"line {n}" for n in range(200))},
        {"text/plain": "\n".join(f"step {n}" for n in range(3000))},
        {"text/html": "<style>p {}</style><p>Framed words</p>"},
        {"text/html": '<img src="data:image/png;base64,AAAA" alt="Torn">'},
    )
    document = written(file, "--saved")
    assert document.styled("SourceCode") == ["if x:\n    show()"]
    tables = document.tables()
    assert len(tables) > 1
    assert {row[0] for _, row in tables} == {"mean"}
    pairs = [pair for head, row in tables for pair in zip(head[1:], row[1:], strict=True)]
    assert pairs == [(f"column_{n}", f"{n}.123456") for n in range(30)]
    assert len(document.body.findall(f".//{W}tcPr/{W}shd[@{W}fill='FF0000']")) == 30
    assert len(document.body.findall(f".//{M}mr")) == 2  # and so it is no fraction
    whole, start, end = (output.split("\n") for output in document.styled("Output"))
    assert whole == [f"line {n}" for n in range(200)]
    assert start + end == [f"step {n}" for n in [*range(200), *range(2800, 3000)]]
    assert "2,600 lines are left out" in document.styled("Notice")[0]
    assert "2,600 lines are left out" in document.said
    assert "Framed words" in said(document.body)
    assert "only on the web page" in document.styled("Notice")[1]
    assert "only on the web page" in document.said
    assert "[Missing picture: Torn]" in said(document.body)
    assert "lacks the picture Torn" in document.said


@pytest.mark.parametrize(
    ("options", "order"),
    [
        ([], ["in_code", "printed", "the_answer"]),
        (["--code", "hide"], ["printed", "the_answer"]),
        (["--code", "appendix", "--no-answers"], ["printed", "in_code"]),
    ],
)
def test_code_and_answers_follow_the_settings(tmp_path, options, order):
    output = {"output_type": "stream", "name": "stdout", "text": "printed"}
    cell = {"source": "in_code", "outputs": [output], "execution_count": 1}
    answer = '<details class="answer"><summary>Answer</summary>the_answer</details>'
    (file := tmp_path / "hw.ipynb").write_text(notebook(cell, markdown(answer)), "utf-8")
    document = written(file, "--saved", *options)
    assert re.findall("in_code|printed|the_answer", said(document.body)) == order


@pytest.mark.slow
def test_charts_are_pictures(tmp_path):
    for library in ("mmdr", "plotly", "vl_convert"):
        pytest.importorskip(library)
    bars = {"data": [{"type": "bar", "y": [1], "marker": {"color": "#010203"}}]}
    vega = {"data": {"values": [{}]}, "mark": {"type": "rect", "color": "#040506"}}
    file = saved(
        tmp_path,
        {"application/vnd.plotly.v1+json": bars},
        {"application/vnd.vegalite.v5+json": vega},
        {"text/vnd.mermaid": "graph LR; A-->B; style A fill:#ff00ff"},
    )
    document = written(file, "--saved", FITBOOK_BROWSER=str(tmp_path / "none"))
    assert document.has_colour((4, 5, 6))
    assert document.has_colour((255, 0, 255))
    assert document.styled("Notice") == ["This chart shows only on the web page."]
    assert "lacks a chart" in document.said
    if find_browser():
        assert written(file, "--saved").has_colour((1, 2, 3))


@pytest.mark.slow
def test_a_whole_report_has_every_exhibit(tmp_path):
    shutil.copytree(ROOT / "tests/reports/sample/content", tmp_path / "report/content")
    for english in tmp_path.rglob("en.md"):
        shutil.copyfile(english, english.with_name("zh-Hant.md"))
    document = written(tmp_path / "report", "--language", "zh-Hant")
    assert document.styled("Heading1") == document.styled("Toc1")
    names = values(document.body, "bookmarkStart", "name")
    assert len(names) == len(set(names))
    assert set(values(document.body, "hyperlink", "anchor")) - {None} <= set(names)
    assert any(re.match(r"圖 \d\.1", caption) for caption in document.styled("ImageCaption"))
    assert any(re.search(r"\w: \d", line) for line in document.styled("Figure"))  # an explorer's
    assert "lacks" not in document.said
    assert max(picture.width for picture in document.pictures) >= 1250


def test_an_explorers_layers_keep_their_own_units():
    layer = '<rect x="900" width="100" height="1000" style="fill:var(--red, red)"/>'
    window = f'<svg x="0" y="0" width="300" height="300" viewBox="0 0 1000 1000">{layer}</svg>'
    pictures = Pictures({}, "en", lambda key, draw: draw(), print, tallest=500)
    drawn = pictures.figure(f'<svg class="panel" viewBox="0 0 400 300">{window}</svg>')
    picture = Image.open(io.BytesIO(drawn.data)).convert("RGB")
    assert picture.getpixel((int(0.7 * picture.width), picture.height // 2)) == (255, 0, 0)


def add_a_part(file):
    with ZipFile(file, "a") as archive:  # which keeps the archive's comment
        archive.writestr("word/comments2.xml", "<comments/>")


def save_in_libreoffice(file):
    if not shutil.which("soffice"):
        pytest.skip("this needs LibreOffice")
    folder = file.parent / "saved"
    profile = f"-env:UserInstallation={(file.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", folder, file]
    subprocess.run(command, check=True, capture_output=True)
    (folder / file.name).replace(file)


@pytest.mark.parametrize(
    "edit",
    [
        add_a_part,
        lambda file: file.write_bytes(b"the author's"),
        pytest.param(save_in_libreoffice, marks=pytest.mark.slow),
    ],
)
def test_an_edited_document_is_never_replaced(tmp_path, edit):
    file, source = tmp_path / "hw.docx", tmp_path / "hw.md"
    document, _ = pandoc.Pandoc().docx({}, [], {})
    for _ in range(2):
        Destination(file, None, source).write(document)
    edit(file)
    for named in (None, file):
        with pytest.raises(ReportError, match="won't replace it"):
            Destination(file, named, source)


def test_without_pandoc_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(pandoc, "find_spec", lambda name: None)
    with pytest.raises(ReportError, match="fitbook again with its extra `word`"):
        pandoc.Pandoc()
