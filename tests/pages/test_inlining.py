import base64
import re

from generator.pages.layout.inlining import self_contained

FILES = {
    "static/a.css": b"@font-face { src: url(fonts/math.woff2); } p { mask: url(#m); }",
    "static/fonts/math.woff2": b"font",
    "static/a.js": b'say("</script><!--")',
    "files/my photo.JPG": b"photo",
    "en/one/a&b.csv": b"1,2",
}


def inlined(body, head=""):
    return self_contained(f"<head>{head}</head><body>{body}</body>", "en/one.html", FILES)


def embedded(page):
    return [
        (kind, base64.b64decode(data))
        for kind, data in re.findall(r"data:(.*?);base64,([\w+/=]*)", page)
    ]


def test_pictures_and_downloads_go_inside():
    page = inlined('<img src="../files/my%20photo.JPG"><a href="one/a&amp;b.csv" download>CSV</a>')
    assert embedded(page) == [("image/jpeg", b"photo"), ("application/octet-stream", b"1,2")]
    assert re.findall(r"download[^>]*", page) == ['download="a&amp;b.csv"']


def test_other_addresses_and_text_stay_as_written():
    body = '<a href="https://example.org/a">a</a><a href="#b">b</a> src="../static/a.js"'
    assert body in inlined(body)
    assert '<a href="#b">' in inlined('<a href="../en/one.html#b">b</a>')


def test_a_font_is_included_only_if_the_page_uses_it():
    sheet = '<link rel="stylesheet" href="../static/a.css" media="print">'
    assert '<style media="print"> p { mask: url(#m); }</style>' in inlined("Text", sheet)
    assert embedded(inlined("<math></math>", sheet)) == [("font/woff2", b"font")]


def test_a_deferred_script_runs_last_and_its_text_cannot_end_it():
    page = inlined("<p>Text</p>", '<script defer src="../static/a.js"></script>')
    assert page.endswith('<p>Text</p><script>say("\\u003c/script>\\u003c!--")</script></body>')
