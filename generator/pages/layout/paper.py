"""Several articles on one page, as they go to paper."""

import re
from collections.abc import Iterator

from generator.pages.languages.language import Language
from generator.pages.layout.links import linked_within

# Text in a page is escaped, so every "<" starts a tag.
FOLD = re.compile(r"</?details\b[^>]*>")
# What the author of a notebook hid stays closed.
TO_OPEN = re.compile(r'<details\b(?![^>]* open\b| class="folded(?! messages))')
ANSWER = re.compile(r'class="([^"]* )?answer[ "]')
SUMMARY = re.compile(r"\s*<summary\b[^>]*>(.*?)</summary>", re.DOTALL)
# Its start tag, its number and its contents.
ARTICLE = re.compile(r'(<article\b[^>]* data-number="(\d+)"[^>]*>)((?:[^<]++|<(?!/article>))*+)')


def for_paper(markup: str, language: Language) -> str:
    """Link the chapters to each other within the page, open the folds, and put answers last."""
    markup = _with_answers_last(markup, language)
    markup = TO_OPEN.sub("<details open", markup)
    anchors = set(re.findall(r' id="([^"]*)"', markup))  # a chapter's title has its slug as its id
    return linked_within(markup, language.code, anchors)


def _with_answers_last(markup: str, language: Language) -> str:
    """Each answer leaves its number behind, such as "Answer 3.1", and the two link both ways."""
    answers: list[str] = []

    def without_answers(article: re.Match[str]) -> str:
        start_tag, chapter, text = article.groups()
        kept, position = start_tag, 0
        for count, (start, end) in enumerate(_answers(text), start=1):
            number = f"{chapter}.{count}".removeprefix("0.")  # an article alone has the number 0
            label = language.say("Answer {}", number)
            link = f'<a href="#answer:{number}" id="question:{number}">→ {label}</a>'
            kept += f'{text[position : start.start()]}<p class="to-answer">{link}</p>'
            answers.append(_solution(number, text[start.end() : end.start()], language))
            position = end.end()
        return kept + text[position:]

    markup = ARTICLE.sub(without_answers, markup)
    if not answers:
        return re.sub(r'<li class="to-answers">.*?</li>', "", markup)
    title = f'<header class="opening"><h1 id="answer:all">{language.say("Answers")}</h1></header>'
    section = f'<section class="answers column">{title}{"".join(answers)}</section>'
    return markup.replace("</main>", f"{section}</main>")


def _answers(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """The opening and closing tag of each answer that is not inside another."""
    opened: list[re.Match[str]] = []
    for tag in FOLD.finditer(text):
        if not tag[0].startswith("</"):
            opened.append(tag)
        elif opened:
            start = opened.pop()
            if ANSWER.search(start[0]) and not any(ANSWER.search(outer[0]) for outer in opened):
                yield start, tag


def _solution(number: str, answer: str, language: Language) -> str:
    summary = SUMMARY.match(answer)
    title = summary[1] if summary else language.say("Answer")
    body = answer[summary.end() :] if summary else answer
    back = f'<a href="#question:{number}" id="answer:{number}">{number}</a>'
    return f'<div class="solution"><h4>{back}&emsp;{title}</h4>{body}</div>'
