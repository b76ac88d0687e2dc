from types import SimpleNamespace

import pytest

from generator.outputs import Outputs
from generator.pages.article.attachments import Attachments
from generator.pages.article.prose import write_article
from generator.pages.article.sources import Prose
from generator.pages.languages.language import Language
from generator.pages.values.scope import Scope
from generator.project.report import Chapter, ChapterSettings, ReportSettings


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "content" / "one").mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def write(folder):
    """The article for a text that places no exhibits, without a whole build."""

    def read(file):
        return file.read_bytes() if file.is_file() else None

    def article(text, **settings):
        chapter, files = Chapter("one", 1, folder, ChapterSettings(), {}, **settings), {}
        exhibits = SimpleNamespace(
            chapter=chapter, language=Language("en"), files=files, scripts=[]
        )
        exhibits.resolve, exhibits.labels, exhibits.notices = str, {}, []
        exhibits.settings, exhibits.is_withheld = ReportSettings(""), lambda _: False
        exhibits.attachments = Attachments(chapter, read, files)
        values = Scope("one", 0, dict.fromkeys(["index", "one", "two"], Outputs()))
        prose = Prose(folder / "en.md", text, "Fallback")
        return write_article(prose, values, exhibits, [], {}, lambda _, compute: compute())

    return article
