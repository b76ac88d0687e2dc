"""Prose from a stranger runs nothing, reads no file, and soon ends."""

import time
import tracemalloc

import pytest
from pages.citing import shown

from generator.errors import ReportError
from generator.pages.values import limits


def doubled(step, start="[0]"):
    """Forty doublings, which take no memory until something goes through the result."""
    loop = f"<% for _ in range(40) %><% set n.a = {step} %><% endfor %>"
    return f"<% set n = namespace(a={start}) %>{loop}"


@pytest.mark.parametrize(
    "text",
    [
        "<%= ''.__class__ %>",
        "<%= cycler.__init__.__globals__.os %>",
        "<%= len.__self__.open %>",
        "<%= chapters.one._scope %>",
        "<%= '{0.__class__}'.format(1) %>",
        "<%= [1] | map(attribute='__class__') | list %>",
        "<%= '' | attr('__class__') %>",
        "<%= params.update(a=1) %>",
        "<%= dict.clear(params) %>",
        "<%= self._TemplateReference__context %>",
        "<% include 'en.md' %>",
        "<% import 'en.md' as other %>",
    ],
)
def test_nothing_but_the_values_is_in_reach(text):
    with pytest.raises(ReportError, match=r"en.md:1: (There is no value|Bad template tag)"):
        shown(text)


@pytest.mark.parametrize(
    "text",
    [
        "<%= 9 ** (9 ** 9) %>",
        "<%= 'a' * 10 ** 9 %>",
        "<%= 10 ** 9 * [0] %>",
        "<%= range(10 ** 9) | sum %>",
        "<%= round(5, -10 ** 9) %>",
        "<%= 0.1 | fixed(10 ** 9) %>",
        "<%= 0.1 | digits(digits=10 ** 9) %>",
        "<%= '%999999999d' % 1 %>",
        "<%= '%999999999d' is even %>",
        "<%= ([10 ** 1000] * 99999) | join %>",
        "<%= ([1e308] * 99999) | fixed(1000) %>",
        "<%= '%*d' | format(10 ** 9, 1) %>",
        "<%= '{:999999999}'.format(1) %>",
        "<%= '{:{}}'.format(1, 10 ** 9) %>",
        "<%= ('{0}' * 99999).format('a' * 99999) %>",
        "<%= 'a'.ljust(10 ** 9) %>",
        "<%= 'a' | center(10 ** 9) %>",
        "<%= lipsum(10 ** 9) %>",
        "<%= ('a' * 99999).replace('', 'a' * 99999) %>",
        "<%= range(99999) | join('a' * 99999) %>",
        "<%= [0] | batch(10 ** 9, 0) %>",
        "<%= ([[0] * 9] * 99999) | sum(start=[]) %>",
        "<%= [range(99999)] * 99999 %>",
        "<%= range(99999) | map('string') | map('replace', '', 'a' * 99999) %>",
        "<% for a in range(99999) %><% for b in range(99999) %><% endfor %><% endfor %>",
        "<% for a in range(99999) %><% for b in range(99999) if 0 %><% endfor %><% endfor %>",
        "<% for a in range(99999) %>" + "a" * 500 + "<% endfor %>",
        "<% macro f(n) %><%= f(n - 1) ~ f(n - 1) if n %><% endmacro %><%= f(99) %>",
        "<% macro f() %><%= f() %><% endmacro %><%= f() %>",
        "<% set a %><%= 'a' * 99999 %><% endset %><%= a * 99999 %>",
        "<%= " + "(" * 999 + "1" + ")" * 999 + " %>",
        doubled("n.a ~ n.a", "'a'"),
        doubled("n.a * n.a", "9"),
        doubled("[n.a, n.a]") + "<%= n.a %>",
        doubled("(n.a, n.a)", "0") + "<%= {n.a: 1} | length %>",
        doubled("[n.a, n.a]") + "<%= 1 if n.a == n.a[:] %>",
        doubled("[n.a, n.a]") + "<%= params[n.a] %>",
    ],
)
def test_a_short_text_takes_little_time_and_memory(text, monkeypatch):
    monkeypatch.setattr(limits, "BUDGET", limits.BUDGET // 20)  # tracing makes each step slow
    started = time.process_time()
    tracemalloc.start()
    try:
        with pytest.raises(ReportError, match=r"^en\.md"):
            shown(text)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert time.process_time() - started < 3


def test_a_long_table_is_within_the_limits():
    row = "| <%= n %> | <%= (n / 7) | fixed(2) %> | <%= '{:,}'.format(n ** 2) %> |\n"
    text = shown(f"<% for n in range(2001) %>\n{row}<% endfor %>")
    assert text.splitlines()[-1] == "| 2000 | 285.71 | 4,000,000 |"
