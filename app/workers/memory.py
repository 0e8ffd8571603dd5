"""When glibc's allocator gives freed memory back to the system. Other allocators are left alone."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From malloc.h.


def reuse_freed() -> None:
    """Otherwise each image's arrays are fresh pages from the kernel, which costs a tenth of a validation."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def release_freed() -> None:
    """Each thread keeps what it has freed, so a few large scans would swell the process for good."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
