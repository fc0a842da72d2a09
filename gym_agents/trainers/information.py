"""RAGEN-2's diagnostic: does the policy's reasoning still depend on its input?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gym_agents.trainers.advantages.normalising import Floats


@dataclass(frozen=True, slots=True)
class Information:
    matched: Floats
    marginal: Floats
    retrieval_accuracy: float
    """The share of spans that fit their own prompt best. Chance is one in the number of prompts."""

    @property
    def mutual_information(self) -> float:
        """At most the logarithm of the number of prompts. Near 0, one template serves every input."""
        return float(np.mean(self.matched - self.marginal))


def information_of(scores: Floats, own_prompts: Sequence[int]) -> Information:
    """Take each span's mean log-probability under every prompt, and the prompt that it was drawn from."""
    matched = scores[range(len(scores)), own_prompts]
    marginal = np.logaddexp.reduce(scores, axis=1) - np.log(scores.shape[1])
    return Information(matched, marginal, float(np.mean(scores.argmax(1) == np.asarray(own_prompts))))
