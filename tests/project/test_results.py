import csv
import datetime
import io
import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.outputs.files import to_csv
from generator.project.results import dataset_files, plain, to_json


@dataclass
class Result:
    lambda_: float
    errors: np.ndarray
    curve: object = field(repr=False, default=None)

    @property
    def worst(self):
        return self.errors.max()


def test_json_is_strict_and_holds_fields_and_properties():
    text = to_json(plain(Result(np.float64(0.1), np.array([1 / 3, np.inf]))))
    read = json.loads(text, parse_constant=pytest.fail)
    assert read == {"lambda": 0.1, "errors": [1 / 3, None], "worst": None}


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_datasets_read_back_bit_for_bit(values):
    text = dataset_files({"datasets": {"a": {"x": values}}})["a.csv"].decode()
    assert np.loadtxt(io.StringIO(text), skiprows=1).tobytes() == np.array(values).tobytes()


def test_text_in_a_csv_is_never_a_formula():
    text = to_csv([["=1+1", "@a", " -b", 'a,"b', "身高", -1.5]]).decode("utf-8-sig")
    assert next(csv.reader([text])) == ["'=1+1", "'@a", "' -b", 'a,"b', "身高", "-1.5"]


def test_a_dataset_name_stays_in_its_folder():
    assert list(dataset_files({"datasets": {"../../x": {"x": [1]}}})) == ["x.csv"]


def test_frames_dates_complex_numbers_and_odd_keys_become_plain():
    frame = pd.DataFrame({"day": pd.to_datetime(["2026-03-01", None])}, index=["a", "b"])
    value = {"frame": frame, "z": np.array([1 - 2j]), True: datetime.date(2026, 3, 1)}
    assert json.loads(to_json(plain(value))) == {
        "frame": {"index": ["a", "b"], "day": ["2026-03-01", None]},
        "z": ["1−2i"],
        "True": "2026-03-01",
    }


def test_a_number_is_not_a_formula():
    assert to_csv([["-1", "+2.5e3", "-1+2", "=1"]]) == b"-1,+2.5e3,'-1+2,'=1\r\n"
