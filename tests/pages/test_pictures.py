import base64
import io
import re

import pytest
from PIL import Image, ImageChops, ImageOps, PngImagePlugin, features

from generator.errors import ReportError
from generator.pages.article.photos import without_metadata

PLACE = b"25.0173N"
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">%b</x:xmpmeta>' % PLACE


def photo(kind, size=(32, 16), **options):
    """Red on the left and blue on the right, taken sideways at a known place."""
    image = Image.new("RGB", size, "red")
    image.paste("blue", (size[0] // 2, 0, *size))
    exif = Image.Exif()
    exif[0x0112] = 6
    exif[0x8825] = {1: "N", 18: PLACE.decode()}
    image.save(saved := io.BytesIO(), kind, exif=exif.tobytes(), **options)
    return saved.getvalue()


def upright(data):
    return ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")


def png_text():
    (notes := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", XMP.decode())
    return notes


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {"xmp": XMP, "comment": PLACE}),
        ("JPEG", {"progressive": True}),
        ("MPO", {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
        ("PNG", {"pnginfo": png_text()}),
        ("WEBP", {"xmp": XMP}),
        ("AVIF", {"xmp": XMP}),
        ("TIFF", {}),
        ("GIF", {"comment": PLACE}),
    ],
)
def test_a_photo_loses_its_place_and_keeps_its_way_up(kind, options):
    if kind == "AVIF" and "avif" not in features.get_supported_modules():
        pytest.skip("this Pillow has no AVIF")
    original = photo(kind, **options)
    published = without_metadata(original, "a")
    assert PLACE in original
    assert PLACE not in published
    assert 0x8825 not in Image.open(io.BytesIO(published)).getexif()
    before, after = upright(original), upright(published)
    assert after.size == before.size
    error = ImageChops.difference(before, after).getpixel((2, 2))
    assert max(error) <= (8 if kind in ("WEBP", "AVIF") else 0)


def test_what_a_phone_appends_to_a_photo_is_cut():
    assert PLACE not in without_metadata(photo("JPEG") + b"ftypmp42" + PLACE, "a.jpg")


def test_a_photo_that_cannot_be_cleaned_is_refused():
    with pytest.raises(ReportError, match="Save it as JPEG"):
        without_metadata(b"\0\0\0\x18ftypheic" + PLACE, "a.heic")


def test_a_photo_is_cleaned_however_it_is_published(write, folder):
    pasted = "data:image/jpeg;base64," + base64.b64encode(photo("JPEG")).decode()
    for name in ("shown.jpg", "linked.jpg"):
        (folder / name).write_bytes(photo("JPEG"))
    (folder / "a.svg").write_text(f'<svg><image href="{pasted}"/></svg>', "utf-8")
    files = write(f"![](shown.jpg) [a](linked.jpg) ![]({pasted}) ![](a.svg)").files
    inner = base64.b64decode(re.search(b'base64,(.*)"', files.pop("files/one/a.svg"))[1])
    assert [(PLACE in data, upright(data).size) for data in [*files.values(), inner]] == [
        (False, (16, 32))
    ] * 4


@pytest.mark.parametrize(
    ("text", "style"),
    [
        ("See ![](a.png) here", None),
        ("- ![](a.png)", None),
        ("| a |\n|-|\n| ![](a.png) |", None),
        ("[![](a.png)](https://example.org)", None),
        ("![][a]\n\n[a]: a.png", None),
        ("![](./a.png?raw=true)", None),
        ("![](.\\sub\\..\\a.png)", None),
        ("![](/one/a.png)", None),
        ("![](a.png){width=50%}", "width:50%"),
        ("<img src=a.png width=190/>", "width:190px"),
        ("<img src='a.png' alt width=190 / >", "width:190px"),
        ('![](a.png){ width="300" }', "width:300px"),
        ("![](a.png =300x200)", "width:300px"),
        ("![](a.png =x200)", "height:200px"),
        ("![[a.png|300]]", "width:300px"),
        ("<img width=300 src=a.png>", "width:300px"),
        ('<img src="a.png" style="zoom:50%;" />', "zoom:50%"),
        ('<p align="center">\n    <img src="a.png"\n     width="40%">\n</p>', "width:40%"),
    ],
)
def test_a_picture_shows_anywhere_at_any_width(write, folder, text, style):
    (folder / "a.png").write_bytes(photo("PNG"))
    article = write(text)
    [image] = re.findall("<img[^>]*>", html := article.parts[0].text)
    attributes = dict(re.findall(r'(\w+)="([^"]*)"', image))
    assert attributes == {"src": "../files/one/a.png", "alt": ""} | (
        {"style": style} if style else {}
    )
    assert "{" not in html
    assert [*article.files] == ["files/one/a.png"]


def test_a_text_alternative_is_plain_text(write, folder):
    (folder / "a.png").write_bytes(photo("PNG"))
    text = write("![Units: '$/kg,' '$/box.' <b>](a.png)").parts[0].text
    assert """alt="Units: '$/kg,' '$/box.' &lt;b&gt;\"""" in text


def test_a_web_picture_is_left_as_written(write):
    article = write("![a](https://example.org/a?b=1&c)")
    assert 'src="https://example.org/a?b=1&amp;c"' in article.parts[0].text
    assert article.files == {}


def test_a_picture_may_be_above_the_folder_but_not_hidden(write, folder):
    (folder.parent / ".private").mkdir()
    for name in ("../a.png", "a.png", "../.private/a.png", ".a.png"):
        (folder / name).write_bytes(name.encode())
    assert sorted(write("![](../a.png) ![](a.png)").files.values()) == [b"../a.png", b"a.png"]
    with pytest.raises(ReportError, match="never published"):
        write("![](.a.png)")


def test_a_picture_in_a_dot_folder_is_published_only_when_shown(write, folder):
    (folder / ".assets").mkdir()
    (folder / ".assets/a.png").write_bytes(b"a")
    assert not write("[a](.assets/a.png)").files
    [path] = write("![](.assets/a.png)").files
    assert re.fullmatch(r"files/one/\w+/a\.png", path)


def test_a_missing_picture_is_located(write, folder):
    (folder / "Plot.png").touch()
    with pytest.raises(ReportError, match=r"en\.md:4: .* Did you mean 'Plot\.png'"):
        write("a\n\nb\nc ![](plots.png)")


def test_only_a_picture_with_a_caption_is_numbered(draft):
    draft.write("one/a.svg", "<svg/>")
    page = draft.shows("![](a.svg)\n\n![](a.svg){width=50%}\nOurs.")
    assert re.findall(r"Figure [\d.]+</b> \w+", page) == ["Figure 1.1</b> Ours"]
    assert 'style="width:50%"' in page
    page = draft.shows("![](a.svg)\nFig. 1: Mine.\n\n![](a.svg)\nOurs.")
    assert re.findall("<figcaption>\n(.*)</figcaption>", page) == ["Fig. 1: Mine.", "Ours."]


def test_an_exhibit_may_follow_text_or_be_folded(draft):
    text = (
        "See [](table:sum):\n![A.](figure:line)\nA line.\n\n:::spoiler\n![](table:sum)\nSums.\n:::"
    )
    page = draft.with_experiment().shows(text)
    assert page.startswith('<p>See <a href="#table-1">Table 1.1</a>:')
    assert "Figure 1.1</b> A line." in page
    assert re.search(r'(?s)<details>.*<figure id="table-1".*Sums\..*</details>', page)


def test_a_tall_photo_fits_the_screen(draft, page):
    Image.new("RGB", (900, 4000)).save(draft.root / "content/one/a.png")
    draft.shows("![](a.png)")
    page.goto((draft.site / "en/one.html").as_uri())
    assert 0 < page.locator("main img").bounding_box()["height"] < page.viewport_size["height"]
