"""Guesses how a reply goes on, so that one forward pass can check several tokens.

With few sequences open, a pass costs about the same for one token each as for ten. Agents' replies are
easy to guess, since they repeat a format and copy from the prompt. A guess never changes what is drawn:
every token is still sampled from the model, and the guess only decides which logits are at hand.
"""

from collections import Counter
from collections.abc import Sequence

_REPLY_ORDERS = (14, 6, 3)
_COPY_CHANCES = {3: 0.85, 2: 0.65, 1: 0.35}
_COPY_WINDOW = 400
_MOST_CONTEXTS = 200_000

Copies = dict[tuple[int, ...], int]


def index_copies(prompt: Sequence[int]) -> Copies:
    """Map each short run near the end of a prompt to the token that last followed it."""
    window = tuple(prompt[-_COPY_WINDOW:])
    return {
        window[end - order : end]: window[end] for order in _COPY_CHANCES for end in range(order, len(window))
    }


class Drafter:
    """Counts which token followed which run in earlier replies."""

    def __init__(self) -> None:
        self._followers: dict[tuple[int, ...], Counter[int]] = {}

    def learn(self, prompt: Sequence[int], reply: Sequence[int]) -> None:
        if len(self._followers) > _MOST_CONTEXTS:
            self._followers.clear()
        text = (*prompt[-_REPLY_ORDERS[0] :], *reply)
        for end in range(len(text) - len(reply), len(text)):
            for order in _REPLY_ORDERS:
                self._followers.setdefault(text[max(0, end - order) : end], Counter())[text[end]] += 1

    def guess(self, recent: Sequence[int], copies: Copies, length: int, least_chance: float) -> list[int]:
        """Continue `recent` for as long as the whole guess seems at least `least_chance` likely."""
        text, chance = tuple(recent[-_REPLY_ORDERS[0] :]), 1.0
        draft: list[int] = []
        while len(draft) < length:
            candidates = [
                (odds, copies[text[-order:]])
                for order, odds in _COPY_CHANCES.items()
                if text[-order:] in copies
            ]
            for order in _REPLY_ORDERS:
                if followers := self._followers.get(text[-order:]):
                    [(token, count)] = followers.most_common(1)
                    candidates.append((count / (followers.total() + 1), token))
            odds, token = max(candidates, default=(0.0, 0))
            chance *= odds
            if chance < least_chance:
                break
            draft.append(token)
            text += (token,)
        return draft
