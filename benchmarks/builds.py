"""One round of our own builds, on copies of the report."""

import re
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import tomlkit

from benchmarks.measure import replace_in, seconds

CONTENT = Path(__file__).parent.parent / "content"
FITBOOK = Path(sys.executable).with_name("fitbook")
BUILD = f'"{FITBOOK}" build'
HOMEWORK = tomllib.loads((CONTENT / "report.toml").read_text("utf-8"))["chapters"][:6]


def whole_report(root: Path) -> Path:
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(CONTENT, root / "content")
    return root


def homework_report(root: Path, chapters: int = 6) -> Path:
    """The homework in two languages, without links to other chapters. More chapters repeat it."""
    shutil.rmtree(root, ignore_errors=True)
    content = root / "content"
    slugs = [HOMEWORK[n % 6] + f"-{n}" * (n >= 6) for n in range(chapters)]
    for n, slug in enumerate(slugs):
        shutil.copytree(CONTENT / HOMEWORK[n % 6], content / slug)
    outward = re.compile(rf"\[([^\]]*)\]\((?!{'|'.join(HOMEWORK)})[\w-]+\.html[^)]*\)")
    for page in content.glob("*/*.md"):
        page.write_text(outward.sub(r"\1", page.read_text("utf-8")), "utf-8")
    settings = {"title": "Regression", "languages": ["en", "zh-Hant"], "chapters": slugs}
    (content / "report.toml").write_text(tomlkit.dumps(settings))
    for language in settings["languages"]:
        (content / f"{language}.md").write_text("# Regression\n")
    return root


def time_round(scratch: Path) -> dict[str, float]:
    times = {"six": seconds(BUILD, homework_report(scratch / "homework"))}
    root = whole_report(scratch / "whole")
    return times | time_edits(root) | {"served": _served_edit(root)}


def time_edits(root: Path) -> dict[str, float]:
    chapter, page = root / "content/polynomial-fit", root / "site/en/polynomial-fit.html"
    times = {"cold": seconds(BUILD, root), "unchanged": seconds(BUILD, root)}
    replace_in(chapter / "chapter.toml", "[5, 10, 14]", "[6, 10, 14]")
    times["setting"] = seconds(BUILD, root)
    assert "degree6" in page.read_text("utf-8")
    replace_in(chapter / "en.md", "\n\n## ", " Draft 1.\n\n## ")
    times["paragraph"] = seconds(BUILD, root)
    assert "Draft 1" in page.read_text("utf-8")
    return times


def _served_edit(root: Path) -> float:
    """From saving a setting to the finished site, under a server that has been left to start up."""
    command = [FITBOOK, "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        next(line for line in server.stdout if line.startswith("Serving"))
        time.sleep(4)
        start = time.perf_counter()
        replace_in(root / "content/polynomial-fit/chapter.toml", "[6, 10, 14]", "[7, 10, 14]")
        next(line for line in server.stdout if line.startswith("Built"))
        taken = time.perf_counter() - start
        server.terminate()
    assert "degree7" in (root / "site/en/polynomial-fit.html").read_text("utf-8")
    return taken
