"""The frames between the host and the supervisor.

A request is two lengths, a call written as a Python literal, and its bytes. A reply is numbers and
bytes only, so the host has nothing to interpret.
"""

import struct

REQUEST = struct.Struct("!QQ")
REPLY = struct.Struct("!BiQ")
"""Flags, a status or an error number, and the length of what follows."""

FAILED, TIMED_OUT, CUT, RESTARTED = 1, 2, 4, 8
