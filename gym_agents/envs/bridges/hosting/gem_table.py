"""One episode of a GEM game, in the child process."""

from typing import Any

import gem
from gem.envs.registration import ENV_REGISTRY
from gem.utils.constants import LanguageGameReward
from gem.utils.parsing import extract_last_boxed_answer

from gym_agents.core.errors import InputError
from gym_agents.envs.bridges.hosting.game_options import require_known
from gym_agents.envs.bridges.hosting.protocol import Refused, Report, Setup

_FAMILIES = ("game:", "rg:")
# More than one, so that a reply without a box can be put right.
_QUESTION_TURNS = 3
_FORMAT_ADVICE = "That reply is not in the game's format. Put your move in \\boxed{}, as the rules show."


class _Marked(float):
    """A reward that can be told from an equal one. Only by its reward does GEM say that a move was bad."""


_MALFORMED = LanguageGameReward.format_error_reward = _Marked(LanguageGameReward.format_error_reward)
_ILLEGAL = LanguageGameReward.invalid_action_reward = _Marked(LanguageGameReward.invalid_action_reward)


class GemTable:
    def __init__(self, game: Any, seed: int) -> None:
        self.game = game
        self.view = _with_suffix(*game.reset(seed=seed))

    def report(self) -> Report:
        return Report([self.view], rewards=[0.0], max_turns=getattr(self.game, "max_turns", 1))

    def play(self, action: str) -> Report:
        observation, reward, terminated, truncated, info = self.game.step(action)
        if reward is _MALFORMED:
            raise Refused(_FORMAT_ADVICE)
        solved = terminated and "Congratulations" in observation
        # A game sets both flags at its turn limit.
        out_of_turns = bool(truncated) and not solved
        self.view = _with_suffix(observation, info)
        return Report(
            [self.view],
            rewards=[float(reward)],
            winners=[0] if solved else [],
            done=bool(terminated) and not out_of_turns,
            out_of_turns=out_of_turns,
            complaint=self.view if reward is _ILLEGAL and not terminated else "",
        )


class QuestionTable(GemTable):
    """One question, which its first answer ends."""

    def report(self) -> Report:
        return Report([self.view], rewards=[0.0], max_turns=_QUESTION_TURNS)

    def play(self, action: str) -> Report:
        if extract_last_boxed_answer(action) is None:
            raise Refused("Put your answer in \\boxed{}.")
        reward = float(self.game.step(action)[1])
        return Report(["Your answer was graded."], [reward], winners=[0] if reward >= 1 else [], done=True)


def open_table(setup: Setup, seed: int) -> GemTable:
    games = {name: spec for name, spec in ENV_REGISTRY.items() if name.startswith(_FAMILIES)}
    if setup.game in ENV_REGISTRY and setup.game not in games:
        raise InputError(f"{setup.game} is a data set, not a game. Ids of games begin with game: or rg:.")
    require_known(setup, games)
    if setup.game.startswith("rg:"):
        # Under GEM's own seed there are only 500 questions, which both splits would draw from.
        return QuestionTable(gem.make(setup.game, **{"seed": seed} | setup.options), seed)
    return GemTable(gem.make(setup.game, **setup.options), seed)


def _with_suffix(observation: str, info: dict[str, Any]) -> str:
    """GEM keeps the board in `info`, for its own wrappers to append."""
    return f"{observation.strip()}\n{info.get('suffix', '')}".strip()
