"""The common compiled libraries are heard, so they cost no needless run and miss no change."""

import pytest
from support import RunLog, require, words

# For each: the code that saves `n` to `name`, and the code that loads it as `x`.
LIBRARIES = {
    "cv2": ("png", "cv2.imwrite(name, np.full((1, 1), n, 'uint8'))", "cv2.imread(name).max()"),
    "h5py": ("h5", "with h5py.File(name, 'w') as f: f['n'] = n", "h5py.File(name)['n'][()]"),
    "pandas pyarrow": (
        "parquet",
        "pandas.DataFrame({'n': [n]}).to_parquet(name)",
        "pandas.read_parquet(name).n[0]",
    ),
    "polars": ("arrow", "polars.DataFrame([n]).write_ipc(name)", "polars.read_ipc(name).item()"),
    "pyarrow.parquet": (
        "d",
        "pyarrow.parquet.write_to_dataset(pyarrow.table({'n': [n]}), name, "
        "basename_template='{i}')",
        "pyarrow.parquet.read_table(name)['n'][0].as_py()",
    ),
    "scipy.io": ("mtx", "scipy.io.mmwrite(name, np.array([[n]]))", "scipy.io.mmread(name)[0, 0]"),
    "torch": ("pt", "torch.save(torch.tensor(n), name)", "torch.load(name).item()"),
}


@pytest.mark.slow
@pytest.mark.parametrize("modules", LIBRARIES)
def test_what_one_saves_another_loads_and_nothing_else_counts(draft, tmp_path, modules):
    require(*modules.split())
    (suffix, save, load), log = LIBRARIES[modules], RunLog(tmp_path / ".runs")
    start = (
        f"import numpy as np, {modules.replace(' ', ', ')}\nname = '../../a' + '.' + {suffix!r}\n"
    )
    draft.edit("report.toml", '["one"]', '["one", "prep"]').with_name("prep").mkdir()
    draft.write("prep/en.md", "# Prep")
    draft.with_script(f"{start}{log.line}x = int({load})", 'needs = ["prep"]')
    for n in "12":
        draft.with_script(f"{start}{log.line}n = {n}\n{save}", slug="prep")
        assert words(draft.shows("<%= x %>")) == n
    for name in ("one/screenshot.png", "prep/notes.txt", "../notes.txt"):
        draft.write(name, "new")
    draft.build()
    assert len(log) == 4


@pytest.mark.slow
def test_a_heard_function_still_pickles_and_a_heard_class_still_works(draft):
    require("cv2", "torch")
    draft.with_script("""
        import cv2, os, pickle, sqlite3, torch
        functions = [cv2.imread, torch.save, os.stat, os.path.exists, sqlite3.connect]
        x = pickle.loads(pickle.dumps(functions)) == functions
        y = cv2.VideoCapture("none.avi").isOpened()
    """)
    assert words(draft.shows("<%= x %> <%= y %>")) == "True False"


def test_code_can_compile_a_file_though_its_imports_leave_no_bytecode(draft):
    draft.with_script("import helper, py_compile; made = py_compile.compile('other.py')")
    folder = draft.write("one/helper.py", "").parent
    draft.write("one/other.py", "")
    assert "other" in draft.shows("<%= made %>")
    assert [file.name.partition(".")[0] for file in folder.glob("__pycache__/*")] == ["other"]
