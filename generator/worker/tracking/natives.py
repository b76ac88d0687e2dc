"""Compiled libraries, which open files without Python.

For the common ones, the path is noted where Python hands it over. Loading any other makes the run
"unheard", and the build then assumes the worst.
"""

from __future__ import annotations

import functools
import glob
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from .imports import after_import
from .log import Log, caller
from .wrapping import before

POLARS_FORMATS = (
    *("avro", "csv", "delta", "excel", "ipc", "ipc_stream", "json", "lines", "ndjson", "ods"),
    "parquet",
)
# By module: the functions that read the path that they are given, and those that write it.
ENTRY_POINTS = {
    "cv2": ("imread imreadmulti CascadeClassifier FileStorage VideoCapture", "imwrite VideoWriter"),
    "cv2.dnn": ("readNet readNetFromONNX", ""),
    "pandas": ("read_parquet read_feather", "DataFrame.to_parquet DataFrame.to_feather"),
    "PIL.ImageFont": ("truetype", ""),
    "polars": (
        " ".join(f"read_{name} scan_{name}" for name in POLARS_FORMATS)
        + " read_csv_batched read_ipc_schema read_parquet_schema read_parquet_metadata",
        " ".join(f"DataFrame.write_{name} LazyFrame.sink_{name}" for name in POLARS_FORMATS),
    ),
    "pyarrow": ("input_stream memory_map", "output_stream"),
    "pyarrow.csv": ("read_csv open_csv", "write_csv"),
    "pyarrow.dataset": ("dataset", "write_dataset"),
    "pyarrow.feather": ("read_feather read_table", "write_feather"),
    "pyarrow.ipc": ("open_file open_stream", "new_file new_stream"),
    "pyarrow.json": ("read_json", ""),
    "pyarrow.orc": ("read_table", "write_table"),
    "pyarrow.parquet": (
        "read_table read_pandas read_schema ParquetDataset.__init__ ParquetFile.__init__",
        "write_table write_to_dataset ParquetWriter.__init__",
    ),
    "scipy.io": ("mmread mminfo", "mmwrite"),
    "torch": ("from_file jit.load", "save jit.save jit.RecursiveScriptModule.save"),
    "torchvision.io.image": (
        "read_file read_image decode_image",
        "write_file write_jpeg write_png",
    ),
}
PATH_KEYWORDS = {"f", "file", "filename", "font", "name", "path", "source", "target", "where"}
# These have further ways in, such as a path inside SQL, so the files that the code names count too.
PARTLY_HEARD = ("cv2", "h5py", "polars", "pyarrow")
# Compiled packages that open no file themselves, or do so only at the entry points above.
HEARD = {
    *(name.partition(".")[0] for name in ENTRY_POINTS),
    *("_brotli", "_cffi_backend", "_polars_runtime_32", "_polars_runtime_64"),
    *("_polars_runtime_compat", "_yaml", "bottleneck", "chardet", "charset_normalizer"),
    *("contourpy", "cuda", "fontTools", "gmpy2", "greenlet", "h5py", "joblib", "kiwisolver"),
    *("llvmlite", "markupsafe", "matplotlib", "mkl", "msgspec", "numba", "numexpr", "numpy"),
    *("nvidia", "optree", "orjson", "psutil", "pydantic_core", "regex", "rpds", "simplejson"),
    *("sklearn", "statsmodels", "tomli", "tornado", "triton", "ujson", "wcwidth", "wrapt"),
    *("yaml", "zmq"),
}


def listeners(log: Log) -> dict[str, Callable[..., None]]:
    """For the audit events of loading compiled code."""

    def loaded(package: str) -> None:
        if package not in HEARD and not package.endswith("__mypyc"):
            log.tell("unheard", package)

    def extension(_: str, module: str, file: str | None, *__: object) -> None:
        if file:  # which only a compiled module has
            if package := _installed_as(file):
                loaded(package)
            elif not file.startswith((sys.base_prefix, sys.base_exec_prefix)):
                loaded(module)

    def library(_: str, file: object) -> None:
        asker = caller()
        if file and asker.package != "threadpoolctl":  # which opens those loaded already
            if package := _installed_as(str(file)):
                loaded(package)
            elif asker.is_author:
                loaded(os.path.basename(str(file)))
            elif _installed_as(getattr(sys.modules.get(asker.package), "__file__", None) or ""):
                loaded(asker.package)

    return {"import": extension, "ctypes.dlopen": library}


def hear_entry_points(log: Log) -> None:
    for name, (readers, writers) in ENTRY_POINTS.items():
        after_import(name, functools.partial(_wrap, readers, functools.partial(_reading, log)))
        after_import(name, functools.partial(_wrap, writers, functools.partial(_writing, log)))
    for name in PARTLY_HEARD:
        after_import(name, lambda module: log.tell("partly heard", module.__name__))
    after_import("h5py", lambda h5py: before(h5py.File, "__init__", functools.partial(_hdf, log)))


def _installed_as(file: str) -> str:
    """The package that the file is in, if it was installed into an environment."""
    found = re.search(r"(?:site|dist)-packages[\\/](\w+)", file)
    return found[1] if found else ""


def _wrap(names: str, listen: Callable[..., None], module: Any) -> None:
    for dotted in names.split():
        *parents, name = dotted.split(".")
        owner = module
        for parent in parents:
            owner = getattr(owner, parent, None)
        if hasattr(owner, name):  # each version has its own set
            before(owner, name, listen)


def _possible_paths(arguments: tuple[Any, ...], options: dict[str, Any]) -> list[Any]:
    """A path comes first, or after `self` or the thing to save."""
    return [*arguments[:2], *(options[name] for name in PATH_KEYWORDS & options.keys())]


def _paths(log: Log, values: list[Any]) -> list[str]:
    texts = [os.fsdecode(value) for value in values if isinstance(value, (str, os.PathLike))]
    if any("://" in text for text in texts):
        log.tell("network")
    return [os.path.expanduser(text) for text in texts if "://" not in text]


def _reading(log: Log, /, *arguments: Any, **options: Any) -> None:
    given = _possible_paths(arguments, options)
    listed = [each for value in given if isinstance(value, (list, tuple)) for each in value]
    for path in _paths(log, given + listed):
        log.read("bytes", path, by_author=True)
        # The library may expand a pattern or a folder. The hook hears us do the same.
        for match in glob.glob(path, recursive=True):
            if not os.path.isdir(match):
                log.read("bytes", match)
                continue
            for folder, _, names in os.walk(match):
                for name in names:
                    log.read("bytes", os.path.join(folder, name))


def _writing(log: Log, /, *arguments: Any, **options: Any) -> None:
    for path in _paths(log, _possible_paths(arguments, options)):
        log.write(path)


def _hdf(log: Log, /, _: object, name: Any, mode: str = "r", *__: Any, **___: Any) -> None:
    for path in _paths(log, [name]):
        if mode in ("r", "r+", "a"):
            log.read("bytes", path, by_author=True)
        if mode != "r":
            log.write(path)
