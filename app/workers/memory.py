"""Give freed memory back to the system."""

import ctypes
import platform


def release_freed() -> None:
    """glibc keeps what each thread has freed, so a few large scans would swell the process for good."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
