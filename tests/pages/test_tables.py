from generator.commands.terminal import print_table
from generator.exhibits import Column, Table
from generator.pages.exhibits.tables import formatted_rows


def column(settings, *cells):
    return [row[1] for row in formatted_rows(Table(["", settings], [["", c] for c in cells]))]


def test_rounding_errors_tie_for_best():
    cells = column(Column("", best="min", zero=1e-18), 1e-30, 3e-25, 0.5, None)
    assert [cell.text for cell in cells] == ["≈ 0", "≈ 0", "0.500", "—"]
    assert [cell.best for cell in cells] == [True, True, False, False]


def test_shade_deepens_with_the_order_of_magnitude():
    cells = column(Column("", shade=True), 0.002, 0.01, 0.03, 5.0, 1e9, float("inf"))
    assert [cell.shade for cell in cells] == [0, 0, 2, 3, 4, 6]
    assert [cell.shade for cell in column(Column("", shade=True), 0.96, 1.08, 12.0)] == [0, 0, 1]


def test_one_tiny_value_does_not_give_the_rest_one_shade():
    cells = column(Column("", shade=True), 5.57e-11, 0.7275, 30.48, 346.6, 1.049e7, 5.131e8)
    assert [cell.shade for cell in cells] == [0, 1, 2, 4, 5, 6]


def test_a_whole_number_among_fractions_has_as_many_digits():
    def texts(*cells):
        return [cell.text for cell in column(Column(""), *cells)]

    assert texts(3.56, 1.0, 1.0004, -20.0) == ["3.56", "1.00", "1.00", "−20.0"]
    assert texts(0.5, 0.0, 226.0, 7) == ["0.500", "0", "226", "7"]
    assert texts(1.0, 20.0, float("inf")) == ["1", "20", "∞"]


def test_decimals_line_a_column_up():
    cells = column(Column("", decimals=1), 3345.21, 48.0, -0.01, -2.5, float("inf"))
    assert [cell.text for cell in cells] == ["3345.2", "48.0", "0.0", "−2.5", "∞"]
    assert column(Column("", percent=True, decimals=1), 0.5)[0].text == "50.0%"


def test_the_terminal_shows_text_as_text(capsys):
    print_table(Table(["[bold]a\x1b[2J", "b"], [[":smile:[/x]", 1.5]]))
    out = capsys.readouterr().out
    assert "[bold]a�[2J" in out
    assert ":smile:[/x]" in out
