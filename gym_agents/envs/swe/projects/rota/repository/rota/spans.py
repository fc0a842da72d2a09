"""A span is a start and an end. It holds its start, and not its end."""


def overlap(first, second):
    """Count the minutes that two spans share."""
    start = max(first[0], second[0])
    end = min(first[1], second[1])
    return max(end - start, 0)


def merge(spans):
    """Join spans that overlap or touch, and put them in order."""
    merged = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            earlier = merged.pop()
            start, end = earlier[0], max(earlier[1], end)
        merged.append((start, end))
    return merged


def gaps(spans, opens, closes):
    """List the free spans between opening and closing."""
    free, reached = [], opens
    for start, end in merge([*spans, (closes, closes)]):
        if reached < start <= closes:
            free.append((reached, start))
        reached = max(reached, end)
    return free
