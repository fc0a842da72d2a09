"""One episode of a GEM game, in the child process."""

from typing import Any

import gem
from gem.envs.registration import ENV_REGISTRY
from gem.utils.constants import TERMINAL_STATE, LanguageGameReward

from gym_agents.core.errors import InputError
from gym_agents.envs.bridges.hosting.game_options import require_known
from gym_agents.envs.bridges.hosting.protocol import Refused, Report, Setup

_FAMILIES = ("game:", "rg:")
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
        # A single question sets both flags when it is answered, and a game does at its turn limit.
        is_question = observation == TERMINAL_STATE
        solved = terminated and (reward >= 1 if is_question else "Congratulations" in observation)
        out_of_turns = bool(truncated) and not (solved or is_question)
        self.view = "Your answer was graded." if is_question else _with_suffix(observation, info)
        return Report(
            [self.view],
            rewards=[float(reward)],
            winners=[0] if solved else [],
            done=bool(terminated) and not out_of_turns,
            out_of_turns=out_of_turns,
            complaint=self.view if reward is _ILLEGAL and not terminated else "",
        )


def open_table(setup: Setup, seed: int) -> GemTable:
    games = {name: spec for name, spec in ENV_REGISTRY.items() if name.startswith(_FAMILIES)}
    if setup.game in ENV_REGISTRY and setup.game not in games:
        raise InputError(f"{setup.game} is a data set, not a game. Ids of games begin with game: or rg:.")
    require_known(setup, games)
    return GemTable(gem.make(setup.game, **setup.options), seed)


def _with_suffix(observation: str, info: dict[str, Any]) -> str:
    """GEM keeps the board in `info`, for its own wrappers to append."""
    return f"{observation.strip()}\n{info.get('suffix', '')}".strip()
