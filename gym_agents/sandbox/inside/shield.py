"""Keeping commands from harming the supervisor, though they run as the same user.

A dead supervisor is an unscored error, so a policy that could kill it could escape a reward of 0.
"""

from __future__ import annotations

import ctypes
import errno
import os
import struct

_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _FILTER_MODE = 4, 22, 2
_LOAD, _EQUALS, _AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_NUMBER, _ARCHITECTURE, _FIRST, _SECOND, _SECOND_HIGH = 0, 4, 16, 24, 28
"""Where a seccomp filter finds the parts of a system call."""
_X32_CALLS = 0x40000000

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# A call's number on each architecture, and the test of an argument that refuses it.
_REFUSED = (
    # Starving process 1, by its id or through its group or user.
    ((302, 261), _FIRST, _EQUALS, 1),  # prlimit64
    ((203, 122), _FIRST, _EQUALS, 1),  # sched_setaffinity
    ((144, 119), _FIRST, _EQUALS, 1),  # sched_setscheduler
    ((314, 274), _FIRST, _EQUALS, 1),  # sched_setattr
    ((141, 140), _SECOND, _EQUALS, 1),  # setpriority
    ((141, 140), _FIRST, _AT_LEAST, 1),
    # System V objects hold memory that no kill frees. PostgreSQL needs a tiny segment.
    ((29, 194), _SECOND, _AT_LEAST, 4097),  # shmget
    ((29, 194), _SECOND_HIGH, _AT_LEAST, 1),
    ((64, 190), _FIRST, _AT_LEAST, 0),  # semget
    ((68, 186), _FIRST, _AT_LEAST, 0),  # msgget
)


def raise_shield() -> None:
    prctl = ctypes.CDLL(None).prctl
    # This shuts commands out of our memory and our line to the host.
    if prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0) != 0:
        raise SystemExit("The supervisor cannot shield itself from the commands.")
    machine = os.uname().machine
    if machine in _ARCHITECTURES and struct.calcsize("P") == 8:
        steps = _filter(machine)
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        # An emulator may refuse the filter. The walls to the host do not rest on it.
        prctl(_PR_SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0)


def _filter(machine: str) -> list[tuple[int, int, int, int]]:
    """Each step is an operation, how many steps to skip if it holds and if not, and a value."""
    column, refuse = list(_ARCHITECTURES).index(machine), (_RETURN, 0, 0, _REFUSE)
    # 32-bit programs know the same calls by other numbers.
    steps = [(_LOAD, 0, 0, _ARCHITECTURE), (_EQUALS, 1, 0, _ARCHITECTURES[machine]), refuse]
    steps += [(_LOAD, 0, 0, _NUMBER), (_AT_LEAST, 0, 1, _X32_CALLS), refuse]
    for numbers, argument, test, value in _REFUSED:
        steps += [(_LOAD, 0, 0, _NUMBER), (_EQUALS, 0, 3, numbers[column])]
        steps += [(_LOAD, 0, 0, argument), (test, 0, 1, value), refuse]
    return [*steps, (_RETURN, 0, 0, _ALLOW)]
