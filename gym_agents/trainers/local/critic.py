"""The critic: a copy of the policy whose output layer gives values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import torch

from gym_agents.core.episode import Episode
from gym_agents.models.hf.model import HFModel
from gym_agents.trainers.advantages.normalising import Floats, split_like
from gym_agents.trainers.advantages.trajectories import HEADS, ByTurn, Groups, Values, moves_of, opening_of
from gym_agents.trainers.local.update import apply_gradients, micro_batches
from gym_agents.trainers.losses import value_loss
from gym_agents.trainers.rows import whole_rows
from gym_agents.trainers.settings import Critic

_ALL_SEATS = ""


@dataclass(slots=True)
class Reading:
    """A context that a critic reads. It gives values just before the masked ids."""

    ids: list[int]
    mask: list[bool]
    turns: list[int]
    """For each masked id, the episode's turn that it belongs to."""
    critic: str
    place: tuple[int, int] = (0, 0)
    values: Floats = field(default_factory=lambda: np.empty((0, HEADS)))
    targets: Floats = field(default_factory=lambda: np.empty((0, HEADS)))


class Critics:
    """A stage's critic, or one for each seat."""

    def __init__(
        self, settings: Critic, seats: Sequence[str], load: Callable[[], HFModel], budget: int
    ) -> None:
        self._settings, self._budget = settings, budget
        names = seats if settings.kind == "separate" else [_ALL_SEATS]
        self.models = {name: _with_value_head(load()) for name in names}

    def read(self, groups: Groups) -> tuple[Values, list[Reading]]:
        """Value every turn of the learning seats."""
        readings = []
        for number, group in enumerate(groups):
            for place, episode in enumerate(group):
                for reading in self._readings(episode):
                    reading.place = number, place
                    readings.append(reading)
        for name, model in self.models.items():
            own = [reading for reading in readings if reading.critic == name]
            for batch in micro_batches(own, self._budget, as_tree=model.uses_tree):
                with torch.no_grad():
                    outputs = model.predict(batch).outputs().double().cpu().numpy()
                parts = split_like(outputs, [each.turns for each in batch])
                for reading, part in zip(batch, parts, strict=True):
                    reading.values = part
        values = [[[np.empty((0, HEADS))] * len(episode.turns) for episode in group] for group in groups]
        for reading in readings:
            number, place = reading.place
            for turn in set(reading.turns):
                values[number][place][turn] = reading.values[np.equal(reading.turns, turn)]
        for group, by_episode in zip(groups, values, strict=True):
            for episode, by_turn in zip(group, by_episode, strict=True):
                _value_unread_moves(episode, by_turn)
        return values, readings

    def update(
        self, name: str, optimiser: torch.optim.Optimizer, readings: Sequence[Reading], max_grad_norm: float
    ) -> float | None:
        """Take one step on the mean loss, and give that, or `None` if it was not finite."""
        model, total = self.models[name], 0.0
        count = sum(int((~np.isnan(reading.targets)).sum()) for reading in readings)
        model.network.train()
        for batch in micro_batches(readings, self._budget, as_tree=model.uses_tree):
            values = model.predict(batch).outputs()
            old = values.new_tensor(np.concatenate([reading.values for reading in batch]))
            targets = values.new_tensor(np.concatenate([reading.targets for reading in batch]))
            trained = ~targets.isnan()
            losses = value_loss(values[trained], old[trained], targets[trained], self._settings.clip)
            loss = losses.sum() / max(count, 1)
            loss.backward()
            total += loss.item()
        return None if apply_gradients(optimiser, total, max_grad_norm) is None else total

    def _readings(self, episode: Episode) -> list[Reading]:
        if self._settings.kind == "central":
            return _joint_transcript(episode, self.models[_ALL_SEATS])
        readings = []
        for row in whole_rows(episode):
            own = [index for index, turn in enumerate(episode.turns) if turn.seat == row.seat]
            critic = row.seat if self._settings.kind == "separate" else _ALL_SEATS
            readings.append(
                Reading(row.ids, row.mask, [own[number] for number in row.masked(row.turns)], critic)
            )
        return readings


def aim(readings: Sequence[Reading], targets: ByTurn) -> float | None:
    """Give readings their targets, and say what share of the targets' variance the values explained."""
    for reading in readings:
        own = targets[reading.place[0]][reading.place[1]]
        reading.targets = np.concatenate([own[turn] for turn in dict.fromkeys(reading.turns)])
    pairs = np.concatenate(
        [np.empty((2, 0, HEADS)), *([each.targets, each.values] for each in readings)], axis=1
    )
    wanted, given = pairs[:, np.isfinite(pairs).all(0)]
    if not (len(wanted) and np.var(wanted) > 1e-12):
        return None
    return float(1 - np.var(wanted - given) / np.var(wanted))


def _value_unread_moves(episode: Episode, values: list[Floats]) -> None:
    """A move with no tokens, even in its asides, is not the policy's. It is worth what the next one is."""
    for seat in episode.leads:
        following = np.zeros((1, HEADS))
        for parts in reversed(moves_of(episode, seat)):
            if read := [values[index] for index in parts if len(values[index])]:
                following = read[0][:1]
            else:
                values[parts[-1]] = following


def _joint_transcript(episode: Episode, model: HFModel) -> list[Reading]:
    """Show all that any seat saw and said. A step is valued before its replies, which it must not know."""
    reading = Reading([], [], [], _ALL_SEATS)
    openings = {
        index: parts[opening_of([episode.turns[each] for each in parts])]
        for seat in episode.leads
        for parts in moves_of(episode, seat)
        for index in parts
    }

    def write(text: str) -> None:
        ids = model.template.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        reading.ids += ids
        reading.mask += [False] * len(ids)

    for _, numbered in groupby(enumerate(episode.turns), key=lambda pair: pair[1].step):
        step = [(index, turn) for index, turn in numbered if turn.action is not None]
        write("".join(f"{turn.seat} sees: {turn.observation}\n" for _, turn in step))
        for index, turn in step:
            if turn.seat in episode.leads:
                write(f"{turn.seat} value:")
                reading.ids.append(model.template.end_of_turn)
                reading.mask.append(True)
                reading.turns.append(openings[index])
        write("".join(f"{turn.seat} says: {turn.reply}\n" for _, turn in step))
    return _windows(reading, model.context_length)


def _windows(whole: Reading, limit: int) -> list[Reading]:
    """Cut a reading that is longer than the context. Each later part begins half a context before."""
    parts: list[Reading] = []
    start = 0
    for place, turn in zip(np.flatnonzero(whole.mask).tolist(), whole.turns, strict=True):
        if place - start >= limit or not parts:
            start = place - limit // 2 if place >= limit else 0
            parts.append(Reading([], [], [], whole.critic))
        part = parts[-1]
        added = whole.ids[start + len(part.ids) : place + 1]
        part.ids += added
        part.mask += [False] * (len(added) - 1) + [True]
        part.turns.append(turn)
    return parts


def _with_value_head(model: HFModel) -> HFModel:
    """The head starts at 0, so that a new critic adds no noise."""
    width = model.network.get_output_embeddings().in_features
    head = torch.nn.Linear(width, HEADS, device=model.network.device)
    torch.nn.init.zeros_(head.weight)
    torch.nn.init.zeros_(head.bias)
    model.network.set_output_embeddings(head)
    return model
