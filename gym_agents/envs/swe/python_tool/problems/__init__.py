"""The kinds of problem, by topic. Each is a function of a random generator and a level from 0 to 2."""

import random
from collections.abc import Callable

from gym_agents.envs.swe.python_tool.problem import Problem
from gym_agents.envs.swe.python_tool.problems import algorithms, arithmetic, ciphers, formats, streams, tables

Generator = Callable[[random.Random, int], Problem]

TOPICS: dict[str, dict[str, Generator]] = {
    "computing": {
        "primes": arithmetic.primes,
        "recurrence": arithmetic.recurrence,
        "digits": arithmetic.digits,
        "coins": arithmetic.coins,
        "route": algorithms.route,
        "knapsack": algorithms.knapsack,
        "machine": algorithms.machine,
        "automaton": algorithms.automaton,
    },
    "decoding": {
        "shift": ciphers.shift,
        "xor": ciphers.xor,
        "rsa": ciphers.rsa,
        "checksum": ciphers.checksum,
        "layers": formats.layers,
        "prefix_code": formats.prefix_code,
        "packets": formats.packets,
        "fragments": formats.fragments,
    },
    "analysis": {
        "sales": tables.sales,
        "join": tables.join,
        "readings": tables.readings,
        "bookings": tables.bookings,
        "access_log": streams.access_log,
        "visits": streams.visits,
        "payroll": streams.payroll,
        "ledger": streams.ledger,
    },
}
GENERATORS = {kind: generate for kinds in TOPICS.values() for kind, generate in kinds.items()}
