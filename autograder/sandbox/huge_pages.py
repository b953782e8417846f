"""Keep the fork server's memory in huge pages, so that a fork has far fewer entries to copy and to free.

The copying takes up to half a second, so it is for batches. Where the kernel declines, nothing changes.
"""

import ctypes

import psutil

from autograder.sandbox.layers import libc

HUGE_PAGE = 2 * 2**20
MADV_COLLAPSE = 25  # since Linux 6.1


def collapse() -> None:
    try:
        areas = psutil.Process().memory_maps(grouped=False)
    except (AttributeError, OSError, psutil.Error):  # a kernel that does not list them
        return
    for area in areas:
        # Not an area with many unused pages, which would all be filled in.
        if area.path in ("[heap]", "[anon]") and area.anonymous > max(HUGE_PAGE, 0.9 * area.size):
            start, stop = (int(address, 16) for address in area.addr.split("-"))
            libc.madvise(ctypes.c_void_p(start), ctypes.c_size_t(stop - start), MADV_COLLAPSE)
