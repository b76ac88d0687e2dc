import io
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter
from support import fitbook, wait_until

from generator.errors import ReportError
from generator.pipeline.formats.browser import SETTING, find_browser
from generator.pipeline.formats.printer import Printer

FILLER = "The error on fresh data falls as the sample grows, and then it levels off. " * 6


@pytest.fixture
def printed():
    """Runs `fitbook pdf`, and opens the file that it says it wrote."""
    if find_browser() is None:
        stop = pytest.fail if os.environ.get("FITBOOK_REQUIRE_BROWSER") else pytest.skip
        stop("There is no browser to print with")

    def run(*arguments, notice=""):
        finished = fitbook("pdf", *arguments)
        assert finished.returncode == 0, finished.stderr
        assert notice in finished.stderr if notice else not finished.stderr
        with open(re.match(r"Wrote (.*) \(\d+ pages?\) in ", finished.stdout)[1], "rb") as file:  # noqa: PTH123
            return PdfReader(io.BytesIO(file.read()), strict=True)

    return run


@pytest.fixture
def host(tmp_path):
    """The address of a web server that has the files in `tmp_path`."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def texts(pdf):
    """Each page's text without its spaces, which a PDF holds only as gaps."""
    return ["".join(page.extract_text().split()) for page in pdf.pages]


def web_links(pdf):
    notes = [note.get_object() for page in pdf.pages for note in page.get("/Annots", [])]
    return {note["/A"]["/URI"] for note in notes if "/A" in note}


def outline(pdf, items=None):
    return [
        outline(pdf, item)
        if isinstance(item, list)
        else (item.title, pdf.get_destination_page_number(item) + 1)
        for item in items or pdf.outline
    ]


def test_one_file_gets_a_title_block_and_loses_nothing_at_the_edges(tmp_path, printed, host):
    Image.new("RGB", (600, 4000), "teal").save(tmp_path / "tall.png")
    (tmp_path / "data.csv").write_text("1,2")
    columns = [f"column{index}" for index in range(24)]
    (tmp_path / "作業 #1.md").write_text(
        f"""---
author: 王小明
student_id: 0123
---
# 大小不一的長方形

人工生成的資料見[表格](data.csv)與[課程]({host}/ml)，效率 efficient。

```python
total = {"x" * 300} + last_word
```

| {" | ".join(columns)} |
|{"-|" * 24}
|{"1|" * 24}

{"每一行都要印出來。" * 20}

## 方法

![](tall.png)
""",
        encoding="utf-8",
    )
    pdf = printed(tmp_path / "作業 #1.md")
    first, second = texts(pdf)
    assert first.startswith("大小不一的長方形王小明·學號0123人工生成的資料")
    assert all(word in first for word in ["efficient", "last_word", *columns])
    assert "方法" in second
    assert [len(page.images) for page in pdf.pages] == [0, 1]
    assert outline(pdf) == [("大小不一的長方形", 1), [("方法", 2)]]
    assert web_links(pdf) == {f"{host}/ml"}
    assert [round(side * 25.4 / 72) for side in pdf.pages[0].mediabox[2:]] == [210, 297]
    assert (pdf.metadata.title, pdf.metadata.author) == ("大小不一的長方形", "王小明")
    left = {file.name for file in tmp_path.iterdir()}
    assert left == {"data.csv", "tall.png", "作業 #1.md", "作業 #1.pdf"}


@pytest.fixture
def two_chapters(draft):
    draft.edit("report.toml", '["one"]', '["one", "two"]\npaper = "letter"\nstudent_id = 41047')
    folds = """
<details><summary>Hint</summary>Halve it.</details>

<details class="answer"><summary>Answer</summary>Forty-two.</details>
"""
    draft.write("one/en.md", "# One\n\n" + f"{FILLER}\n\n" * 10 + f"## Late\n\nWhy?\n{folds}")
    draft.write("two/en.md", "# Two\n\nSee [before](one.html#late), or [redo](reproduce.html).\n")
    return draft


def test_a_longer_report_has_contents_bookmarks_and_its_answers_last(two_chapters, printed):
    pdf = printed(two_chapters.root)
    cover, overview, _, late, two, answers = texts(pdf)
    assert "StudentID41047Overview21One3Late42Two5Answers6" in cover
    assert outline(pdf) == [("Overview", 2), ("One", 3), [("Late", 4)], ("Two", 5), ("Answers", 6)]
    assert "Welcome." in overview
    assert "Why?HintHalveit.→Answer1.1" in late
    assert "Seebefore,orredo." in two
    assert "Answers1.1AnswerForty-two." in answers
    assert [item["/Count"] for item in pdf.outline if "/Count" in item] == [-1]  # closed
    assert web_links(pdf) == set()
    assert list(pdf.pages[0].mediabox) == [0, 0, 612, 792]


def test_a_chapter_alone_links_to_the_hosted_site(two_chapters, printed, host):
    two_chapters.edit("report.toml", "paper", f'base_url = "{host}/ml"\npaper')
    pdf = printed(two_chapters.root, "--chapter", "two")
    assert texts(pdf) == ["TESTTwoStudentID41047Seebefore,orredo."]
    site = f"{host}/ml/en"
    assert web_links(pdf) == {f"{site}/one.html#late", f"{site}/reproduce.html"}
    assert (two_chapters.root / "two.pdf").is_file()


def test_a_web_picture_is_printed_or_else_named(tmp_path, printed, host):
    Image.new("RGB", (60, 40), "teal").save(tmp_path / "a.png")
    (tmp_path / "hw.md").write_text(f"![Here]({host}/a.png)\n\n![Gone]({host}/b.png)", "utf-8")
    pdf = printed(tmp_path / "hw.md", notice=f"{host}/b.png")
    assert len(pdf.pages[0].images) == 1
    assert "[Gone]" in texts(pdf)[0]


@pytest.fixture
def printer(printed):
    with Printer() as printer:
        yield printer


def text_of(printed):
    return "".join(texts(PdfReader(io.BytesIO(printed.pdf))))


def test_a_host_that_never_answers_does_not_hold_up_the_pdf(printer, monkeypatch):
    monkeypatch.setattr("generator.pipeline.formats.printer.PICTURE_SECONDS", 0)
    monkeypatch.setattr("generator.pipeline.formats.devtools.PRINT_SECONDS", 120)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/a.png"
        printed = printer.print(f'<img src="{address}" alt="Late">')
    assert (text_of(printed), printed.missing_pictures) == ("[Late]", [address])


def test_plain_pages_share_a_browser_and_one_with_a_frame_is_its_last(printer):
    # A tab's history is the one thing that tells whether it is new.
    page = "<script>var before = window.seen ?? 'nothing'; window.seen = 'this';</script>"
    first, second = (printer.evaluate(page, "[history.length, before]") for _ in range(2))
    assert second == [first[0] + 1, "nothing"]
    printer.print('<iframe sandbox="allow-scripts" srcdoc="An output"></iframe>')
    assert printer.evaluate(page, "history.length") < second[0]


def test_a_browser_is_replaced_before_it_grows_large(printer, monkeypatch):
    monkeypatch.setattr("generator.pipeline.formats.printer.PAGES_PER_BROWSER", 2)
    first, second, third = (printer.evaluate("Text", "history.length") for _ in range(3))
    assert third < second == first + 1


def test_a_page_that_hangs_does_not_fail_the_next(printer, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ReportError, match="without making a PDF"):
        patch.setattr("generator.pipeline.formats.devtools.PRINT_SECONDS", 1)
        printer.print("<script>while (true);</script>")
    assert text_of(printer.print("Next")) == "Next"


def test_a_browser_that_dies_between_pages_is_replaced(printer):
    before = set(psutil.Process().children())
    printer.print("First")
    [launcher] = set(psutil.Process().children()) - before
    launcher.children()[0].kill()
    wait_until(lambda: not launcher.is_running())
    assert text_of(printer.print("Next")) == "Next"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_a_browser_that_refuses_devtools_still_prints(printer, host, tmp_path, monkeypatch):
    managed = tmp_path / "managed"
    refusal = 'case "$*" in *remote-debugging*) exit 1;; esac'
    managed.write_text(f'#!/bin/sh\n{refusal}\nexec "{find_browser()}" "$@"\n')
    managed.chmod(0o755)
    monkeypatch.setenv(SETTING, str(managed))
    slow_chart = "new Promise((done) => setTimeout(() => done(chart.append('Drawn')), 300))"
    result = printer.print(
        f'<p id="chart"></p><img src="{host}/gone.png" alt="Gone">'
        f"<script>window.chartsDrawn = {slow_chart}</script>"
    )
    assert "".join(text_of(result).split()) == "Drawn[Gone]"
    assert result.missing_pictures == [f"{host}/gone.png"]


@pytest.mark.usefixtures("printed")
@pytest.mark.parametrize("ending", ["return", "kill"])
def test_no_browser_and_no_temporary_file_outlasts_fitbook(ending):
    script = f"""from {Printer.__module__} import Printer
with Printer() as printer:
    printer.print("Text")
    input("Printed\\n")
"""
    with tempfile.TemporaryDirectory() as folder:  # tmp_path is too long for the browser's socket
        environment = os.environ | dict.fromkeys(["TMPDIR", "TEMP", "TMP"], folder)
        command, pipe = [sys.executable, "-c", script], subprocess.PIPE
        with psutil.Popen(command, stdin=pipe, stdout=pipe, env=environment) as process:
            process.stdout.readline()
            started = process.children(recursive=True)
            assert len(started) > 1
            assert any(Path(folder).iterdir())
            if ending == "kill":
                process.kill()
            else:
                process.communicate(b"\n")
        wait_until(lambda: not any(map(is_alive, started)) and not any(Path(folder).iterdir()))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_only_our_own_pdf_is_replaced_unasked(tmp_path, printed):
    source, theirs = tmp_path / "hw.md", tmp_path / "hw.pdf"
    source.write_text("First.")
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(theirs)
    before = theirs.read_bytes()
    assert "--out" in fitbook("pdf", source).stderr
    assert theirs.read_bytes() == before
    printed(source, "--out", theirs)
    source.write_text("Second.")
    assert "Second." in texts(printed(source))[0]


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        (["--chapter", "onne"], "Did you mean 'one'?"),
        (["--language", "zh-Hant"], "Choose from: en."),
    ],
)
def test_a_wrong_choice_is_explained(draft, option, advice):
    assert advice in fitbook("pdf", draft.root, *option).stderr


@pytest.mark.parametrize(
    ("platform", "program"),
    [
        ("darwin", "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ("win32", "Microsoft/Edge/Application/msedge.exe"),
        ("linux", "chromium-browser"),
    ],
)
def test_a_browser_is_found_where_each_system_keeps_it(tmp_path, monkeypatch, platform, program):
    def which(name):
        return str(tmp_path / name) if tmp_path / name == tmp_path / program else None

    monkeypatch.delenv(SETTING, raising=False)
    for name in ("HOME", "USERPROFILE", "PROGRAMFILES(X86)"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr("shutil.which", which)
    monkeypatch.setattr("sys.platform", platform)
    assert find_browser() == str(tmp_path / program)


def test_a_pdf_of_an_earlier_version_is_known_by_its_metadata(tmp_path, printed):
    (tmp_path / "hw.md").write_text("New.")
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.add_metadata({"/Producer": "fitbook", "/Creator": "fitbook"})
    writer.write(tmp_path / "hw.pdf")
    assert "New." in texts(printed(tmp_path / "hw.md"))[0]


def test_a_missing_or_failing_browser_is_explained(draft):
    nowhere = dict.fromkeys(["PATH", "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"], "")
    if sys.platform != "darwin":  # where /Applications can't be hidden
        said = fitbook("pdf", draft.root, env=os.environ | nowhere | {SETTING: ""}).stderr
        assert all(words in said for words in ("Install", SETTING, "en.html"))
    said = fitbook("pdf", draft.root, env=os.environ | {SETTING: "chorme"}).stderr
    assert f"{SETTING} is 'chorme', and there is no such program" in said
    said = fitbook("pdf", draft.root, env=os.environ | {SETTING: sys.executable}).stderr
    assert "stopped without making a PDF" in said
    assert "It said: " in said
