"""How the cores are shared. The numerical libraries read these variables as they load."""

import os

MAX_PROCESSES = 8  # each holds its own libraries and data in memory

# Our matrices are narrow, so more threads only cost time, and could change the last digits.
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# The number of threads changes results, so authors' code keeps Python's own, whatever else is
# running. Idle threads sleep rather than spin, or two chapters would slow each other down.
SHARED_CORES = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4", "KMP_BLOCKTIME": "0"}
# These keep every core busy. Sleeping threads would double their time, and two such runs at once
# take several times as long as one after the other. So they take turns, and their threads may spin.
FILL_THE_CORES = {"jax", "keras", "lightgbm", "tensorflow", "torch", "xgboost"}


def process_count() -> int:
    """How many processes to keep busy at once."""
    usable = getattr(os, "sched_getaffinity", None)
    return min(len(usable(0)) if usable else os.cpu_count() or 1, MAX_PROCESSES)
