import json

import pytest

from generator.errors import ReportError
from generator.pipeline.build import read_report
from generator.project.front_matter import without_front_matter
from generator.project.inputs import Inputs
from generator.project.loading import load_report


def load(folder, text, name="hw.md", **options):
    (folder / name).write_text(text, **{"encoding": "utf-8"} | options)
    return read_report(Inputs(folder / name))


def notebook(*cells):
    cells = [{"cell_type": kind, "source": source, "metadata": {}} for kind, source in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


FRONT = """---
title: Homework 1: Regression
author:
  - name: A. Student
    email: a@example.org
  - B. Student
Student-ID: 0123
date: 2027-03-01
lang: zh-TW
paper: letter
tags: [ml, homework]
---
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hw.md", FRONT + "Text."),
        ("hw.ipynb", notebook(("raw", FRONT), ("code", "x = 1"))),
        ("hw.ipynb", notebook(("markdown", FRONT + "Text."))),
        ("hw.py", "".join(f"# {line}\n" for line in FRONT.splitlines()) + "\n# %%\nx = 1\n"),
    ],
)
@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_front_matter_gives_the_settings(tmp_path, name, text, saved):
    report = load(tmp_path, text, name, **saved)
    settings, (chapter,) = report.settings, report.pages
    assert chapter.title == "Homework 1: Regression"
    assert (settings.author, settings.student_id) == ("A. Student, B. Student", "0123")
    assert (settings.date, settings.paper) == ("2027-03-01", "letter")
    assert settings.languages == ("zh-Hant",)
    is_prose = name == "hw.md"
    assert (chapter.document, *chapter.scripts, None)[not is_prose] == tmp_path / name
    assert (chapter.document, *chapter.scripts, None)[is_prose] is None


def test_text_between_rules_is_not_front_matter():
    assert without_front_matter("---\nA thought.\n---\n") == "---\nA thought.\n---\n"
    assert without_front_matter("---\na: 1\n---\nText") == "\n\n\nText"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("author: [A, B", "hw.md:4: The front matter is not valid YAML"),
        ("bibliography: refs.bib", "hw.md:3: There is no .bib file 'refs.bib'"),
        ("language: fr", "hw.md:3: There is no language 'fr'. Choose from: en,"),
        ("paper: A9", "hw.md:3: There is no paper 'A9'"),
        ("columns: 3", "hw.md:3: Bad value for 'columns'"),
    ],
)
def test_a_bad_entry_is_located(tmp_path, entry, message):
    with pytest.raises(ReportError) as stopped:
        load(tmp_path, f"---\ntitle: T\n{entry}\n---\n")
    assert message in str(stopped.value)


def test_a_bibliography_is_used_if_it_is_the_only_one_or_named(tmp_path):
    (tmp_path / "a.bib").touch()
    assert load(tmp_path, "Text.").chapters[0].bibliography == tmp_path / "a.bib"
    (tmp_path / "b.bib").touch()
    assert load(tmp_path, "Text.").chapters[0].bibliography is None
    named = load(tmp_path, "---\nbibliography: b.bib\n---\n")
    assert named.chapters[0].bibliography == tmp_path / "b.bib"


def test_a_wrong_file_is_explained(tmp_path):
    (tmp_path / "hw3.ipynb").touch()
    with pytest.raises(ReportError, match=r"no such file\. Did you mean 'hw3\.ipynb'"):
        load_report(tmp_path / "hw.ipynb")
    with pytest.raises(ReportError, match=r"Give a \.md, \.ipynb or \.py file"):
        load(tmp_path, "a,b", "data.csv")
