"""Seeded ways to spoil a good text. Random text alone would never get past a parser's first check."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

_SIGNS = [*"\"'`\\()[]{}<>|#*&!?$%=:;,.-+/ \t\r\n\0", "\ufeff", "\xa0", "é", "²", "٣", "İ", "😀"]
_WORDS = ["null", "true", "NaN", "1e999", "-0", "007", "9" * 5000, "[" * 1200, "--", "/*", "```", "[]", "{}"]


def seeded(examples):
    return settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=examples,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def damaged(draw, *texts):
    """Give one of the texts with up to three stretches cut out, replaced or copied from elsewhere."""
    text = draw(st.sampled_from(texts))
    # Hypothesis favours small numbers, which would put nearly all damage at the start.
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(rng.randint(1, 3)):
        start, source = rng.randint(0, len(text)), rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 1, 3, 10, len(text)])
        piece = rng.choice(["", rng.choice(_SIGNS), rng.choice(_WORDS), text[source : source + 12]])
        text = text[:start] + piece + text[end:]
    return text
