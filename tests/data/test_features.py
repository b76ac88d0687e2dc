"""Many columns, files to predict for, and the extract that a chapter keeps."""

import numpy as np
import pandas as pd
import pytest
from table_files import refused, xlsx

from generator.data.table import (
    MISSING,
    UNSEEN,
    TableFile,
    describe,
    label,
    read_inputs,
    read_table,
    write_extract,
    write_predictions,
)
from generator.project.settings import convert
from generator.text import translated

N = range(40)
SHIP = {
    "PassengerId": [n + 1 for n in N],
    "name": [f"Person {n}" for n in N],
    "year": [1980 + n for n in N],
    "paid": [n * 7 % 11 / 3 for n in N],
    "port": ["SCQ"[n % 3] for n in N],
    "children": [["0", "1", "2", "3+"][n % 4] for n in N],
    "ticket": [f"{'PC ' * (n % 4 == 0)}{n * 37}" for n in N],
    "remark": [f"said {n % 30} things" for n in N],
    "cabin": [None if n % 5 else "AB"[n % 2] for n in N],
    "ship": [1 for n in N],
    "day": [f"2026-01-{n % 28 + 1:02}" for n in N],
    "y": [n * n % 13 for n in N],
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="train.csv", **options):
        if isinstance(content, dict):
            content = pd.DataFrame(content).to_csv(index=False)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return TableFile(tmp_path / name, **options)

    return save


def contents(table):
    return [(column.kind, column.levels, column.values.tolist()) for column in table.columns]


def test_every_usable_column_is_a_feature(save):
    table = read_table(save(SHIP), "y")
    assert {column.name: column.kind for column in table.features} == {
        "year": "number",
        "paid": "number",
        "port": "category",
        "children": "category",
        "day": "date",
    }
    assert table.unused == {
        "PassengerId": "an identifier",
        "name": "an identifier",
        "ticket": "numbers mixed with text",
        "remark": "free text",
        "cabin": "mostly empty",
        "ship": "a constant",
    }
    port = table.features[2]
    assert [port.levels[code] for code in port.values] == SHIP["port"]
    for phrase in [
        "40 rows",
        "year: 1980 to 2019",
        "(C, Q, S)",
        "2026-01-01 to 2026-01-28",
        "PC 0",
    ]:
        assert phrase in describe(table)


def test_a_column_without_a_name_is_an_index_unless_none_has_one(save):
    assert list(read_table(save(",x,y\n0,5,2\n1,3,7\n2,4,4\n"), "y").unused) == ["column 1"]
    table = read_table(save("0,5,2\n1,3,7\n2,4,4\n"), "3")
    assert [column.name for column in table.columns] == ["column 1", "column 2", "column 3"]
    assert translated(label(table.target.name), lambda _: "第 {} 欄", str) == "第 3 欄"


def test_named_and_ignored_columns(save):
    table = read_table(save(SHIP), "y", ["ship", "passengerid"])
    assert ([c.name for c in table.features], table.unused) == (["ship", "PassengerId"], {})
    assert read_table(save(SHIP), "y", ignore=["year"]).unused["year"] == "ignored"
    with refused("'y' is the column to predict"):
        read_table(save(SHIP), "y", ["year", "Y"])
    with refused("--class"):
        read_table(save(SHIP), "port")
    with refused("No column is left", "'id': an identifier"):
        read_table(save("id,y\n1,2\n2,5\n"), "y")


def test_a_slip_among_numbers_never_makes_them_categories(save):
    with refused("Row 41, column 'paid': '1O'", "--ignore"):
        read_table(save(SHIP | {"paid": [*(n % 3 for n in N[1:]), "1O"]}), "y")


def test_lookalike_categories_are_pointed_out(save):
    table = read_table(save("gene,y\nAa,1\nAA,2\nb,3\nb,4\n"), "y")
    assert "'AA', 'Aa' are separate categories" in describe(table)


def test_an_unused_column_costs_no_rows(save):
    table = read_table(save("x,same,y\n1,7,2\n2,,5\n3,7,4\n4,8,\n"), "y")
    assert (table.rows, table.left_out, table.unused) == (3, 1, {"same": "a constant"})


def test_limits(save):
    towns = {"town": [f"t{n % 201}" for n in range(999)], "x": range(999), "y": range(999)}
    assert read_table(save(towns), "y").unused == {"town": "over 200 categories"}
    with refused("'town'", "limit of 200 categories"):
        read_table(save(towns), "y", ["town"])
    with refused("1,001 columns", "limit is 1,000"):
        read_table(save({f"c{n}": [1, 2] for n in range(1002)}), "c0")


class TestPredictions:
    TRAIN = "id,x,port,y\n1,1.5,S,2\n2,2.5,C,3\n3,4,S,7\n4,5,C,9\n"

    def test_every_row_comes_back_in_order(self, save, tmp_path):
        table = read_table(save(self.TRAIN), "y")
        test = save('port,id,x\nS,007,1\nQ,"a,b",2\n,NA,3\nC,1.50,?\n\nC,,5\n', "test.csv")
        inputs = read_inputs(test.file, table)
        assert inputs.features[1].values.tolist() == [1, UNSEEN, MISSING, 0, 0]
        write_predictions(out := tmp_path / "out.csv", inputs, {"y": [0.1, 0.2, 0.3, 0.4, 0.5]})
        assert out.read_text("utf-8") == 'id,y\n007,0.1\n"a,b",0.2\nNA,0.3\n1.50,0.4\n,0.5\n'

    def test_a_lone_empty_cell_keeps_its_row(self, save):
        table = read_table(save(self.TRAIN), "y", ["x"])
        inputs = read_inputs(save({"x": [1, None, 3]}, "test.csv").file, table)
        assert inputs.features[0].values.tolist() == pytest.approx([1, np.nan, 3], nan_ok=True)

    @pytest.mark.parametrize("text", ["7,8\n9,6\n", "0,7,8\n0,9,6\n"])
    def test_without_a_header_the_target_may_be_absent(self, save, text):
        table = read_table(save("5,1,9\n3,4,2\n8,2,7\n"), "1")
        inputs = read_inputs(save(text, "test.csv").file, table)
        assert [column.values.tolist() for column in inputs.features] == [[7, 9], [8, 6]]

    def test_training_settles_what_the_file_leaves_in_doubt(self, save):
        table = read_table(save("x;day;y\n1,5;03/13/2026;1\n2;03/14/2026;2\n"), "y")
        x, day = read_inputs(save("x;day\n1,234;03/04/2026\n", "test.csv").file, table).features
        assert (x.values[0], day.values[0]) == (1.234, table.features[1].values[0] - 9)

    def test_a_sheet_is_asked_of_the_training_file_only(self, save):
        book = save(xlsx(a=[["x", "y"], [1, 2], [3, 5]], b=[[1]]), sheet="a")
        test = save(xlsx(other=[["x"], [4]]), "test.xlsx")
        assert read_inputs(test.file, read_table(book, "y")).features[0].values == [4]

    def test_a_missing_column(self, save):
        with refused("test.csv", "no column 'port'"):
            read_inputs(save("id,x\n1,2\n", "test.csv").file, read_table(save(self.TRAIN), "y"))


@pytest.mark.parametrize(
    ("content", "target", "options"),
    [
        (SHIP | {"paid": [n / 7e9 if n % 9 else None for n in N]}, "y", {}),
        ("價格;時間;y\n$1.234,5;13/01/2026 18:30:05;940\n$2;14/01/2026;1,125\n?;?;?\n", "y", {}),
        ("x,x,kind,y\n1,2,NA,3\n-9,5,EU,6\n7,9,NA,8\n2,1,EU,4\n", "y", {"missing": ("-9",)}),
        ("site,0,1,2,3\na,9,8,7,6\nb,4,4,3,1\nc,5,9,1,0\n", "2", {}),
        ("5 1 9\n3 4 2\n8 2 7\n", "1", {}),
    ],
    ids=range(5),
)
def test_an_extract_reads_back_the_same(save, tmp_path, content, target, options):
    table = read_table(save(content, **options), target)
    names, settings = write_extract(table, tmp_path / "copy.csv")
    again = read_table(convert(settings, TableFile, tmp_path), names[-1], names[:-1])
    assert (contents(again), again.left_out) == (contents(table), table.left_out)
    assert pd.read_csv(tmp_path / "copy.csv").columns.tolist()[: len(names)] == names
    assert len(again.keys) == len(table.keys)


def test_one_complete_row_is_blamed_on_the_gaps(save):
    with refused("Only one row has a value", "a (2 empty), b (2 empty)"):
        read_table(save("a,b,y\n1,2,3\n4,,6\n,8,9\n5,,1\n,3,2\n"), "y")


def test_the_marks_of_missing_values_are_listed_in_one_order(save):
    x = ["1", "null", "NA", "?", "", "2", "nan", "3"] * 2
    table = read_table(save({"x": x, "y": range(16)}), "y", ["x"])
    assert "x (2 empty, 2 '?', 2 'NA', 2 'nan', 2 'null')" in describe(table)
