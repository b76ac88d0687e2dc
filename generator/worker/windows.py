"""On Windows, which has no process groups: making a process's descendants end with it."""

import ctypes
import struct
import sys

EXTENDED_LIMITS = 9  # JobObjectExtendedLimitInformation
KILL_ON_CLOSE = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE


def bind_descendants() -> None:
    """Join a job object that only we hold. However we end, Windows then kills all that is in it."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = struct.pack("16xI124x", KILL_ON_CLOSE)  # of 144 bytes, only LimitFlags is set
        kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, len(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))
