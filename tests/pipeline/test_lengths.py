import pytest

from generator.project.lengths import length_faults, points


@pytest.mark.parametrize(
    ("written", "expected"), [("1in", 72), ("2.54 CM", 72), (25.4, 72), ("16px", 12), ("9pt", 9)]
)
def test_a_length_is_read_in_points(written, expected):
    assert points(written, "mm") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("font_size", "margin", "words"),
    [
        ("large", "", "'large' is not a length"),
        (3, "2cm", "font_size is 3 pt, and must be from 8 to 24 pt"),
        ("11pt", 1, "margin is 1 mm"),
        ("", "1cm 2cm", "Write one number and its unit"),
    ],
)
def test_a_bad_length_is_explained(font_size, margin, words):
    [(_, fault)] = length_faults(font_size, margin)
    assert words in fault
