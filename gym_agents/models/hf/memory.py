"""Keeps a process's resident memory near what its tensors need."""

import ctypes


def return_free_memory() -> None:
    """Have glibc hand free pages back. Batches of changing shapes leave gigabytes of them in its heap.

    Touching them again is slow, so this is for between jobs and not between steps.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
