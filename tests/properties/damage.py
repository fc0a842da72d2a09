"""Seeded ways to spoil a good text. Random text alone would never get past a parser's first check."""

import random

_SIGNS = [*"\"'`\\()[]{}<>|#*&!?$%=:;,.-+/ \t\r\n\0", "\ufeff", "\xa0", "é", "²", "٣", "İ", "😀"]
_WORDS = ["null", "true", "NaN", "1e999", "-0", "007", "9" * 5000, "[" * 1200, "--", "/*", "```", "[]", "{}"]


def spoilt(count, *texts):
    """Give texts with up to three stretches cut out, replaced or copied from elsewhere."""
    for seed in range(count):
        rng = random.Random(seed)
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 3)):
            start, source = rng.randint(0, len(text)), rng.randint(0, len(text))
            end = start + rng.choice([0, 0, 1, 1, 3, 10, len(text)])
            piece = rng.choice(["", rng.choice(_SIGNS), rng.choice(_WORDS), text[source : source + 12]])
            text = text[:start] + piece + text[end:]
        yield text
