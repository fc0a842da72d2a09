"""Two tasks that a tiny model can learn in seconds, from their rewards alone, and that model."""

import random
from collections.abc import Mapping
from pathlib import Path

from gym_agents import GameOutcome, InvalidAction, Outcome, TextEnv, TextGame

COLOURS = ("red", "green", "blue", "white", "black", "yellow")
THINGS = ("owl", "fox", "bee", "cat", "elk", "ram", "eel", "hen")
KEYS = ("gold", "iron", "tin")
SIGNALS = ("ping", "pong", "pang")

# A reply follows an observation's last word at once, which spares a model this small the search for it.
_TEMPLATE = (
    "{% for m in messages %}{{ m.content }} {% if m.role == 'assistant' %}<end> {% endif %}{% endfor %}"
)


class Doors(TextEnv):
    """Open three doors in five tries. A door's colour decides its key, and only the last door pays."""

    max_turns = 5
    blocking = False

    def generate(self, rng: random.Random) -> list[tuple[str, str]]:
        return [(rng.choice(COLOURS), rng.choice(THINGS)) for _ in range(3)]

    def start(self) -> str:
        self.opened = 0
        return self._door()

    def act(self, action: str) -> Outcome:
        if action not in KEYS:
            raise InvalidAction(self._door())
        self.opened += action == self.oracle()
        return Outcome("out", success=True) if self.opened == len(self.task) else Outcome(self._door())

    def oracle(self) -> str:
        return KEYS[COLOURS.index(self.task[self.opened][0]) % len(KEYS)]

    def choices(self) -> tuple[str, ...]:
        return KEYS

    def _door(self) -> str:
        return "{1} {0}".format(*self.task[self.opened])


class Signals(TextGame):
    """Each seat sends one signal, and then names the other's colour. Both get a half for each that is named.

    Only a colour's own signal gets through, and shows it to the other seat. So a good signal pays only if the
    other seat makes use of it. A team that ignores signals succeeds one time in nine.
    """

    seats = ("left_0", "right_0")
    simultaneous = True
    max_turns = 2
    blocking = False

    def generate(self, rng: random.Random) -> dict[str, tuple[str, str]]:
        return {seat: (rng.choice(COLOURS[:3]), rng.choice(THINGS)) for seat in self.seats}

    def start(self) -> None:
        self.heard: dict[str, str] = {}

    def view(self, seat: str) -> str:
        return f"heard {self.heard[seat]}" if self.heard else "{1} {0}".format(*self.task[seat])

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        if not self.heard:
            sent = {seat: self.task[seat][0] for seat in self.seats if actions[seat] == self.oracle(seat)}
            self.heard = {seat: sent.get(self._other(seat), "nothing") for seat in self.seats}
            return GameOutcome()
        share = sum(actions[seat] == self.task[self._other(seat)][0] for seat in self.seats) / 2
        rewards = {seat: {"task": share} for seat in self.seats}
        return GameOutcome(done=True, rewards=rewards, success=self.seats if share == 1 else ())

    def oracle(self, seat: str) -> str:
        if not self.heard:
            return SIGNALS[COLOURS.index(self.task[seat][0])]
        return self.heard[seat] if self.heard[seat] in COLOURS else COLOURS[0]

    def choices(self, seat: str) -> tuple[str, ...]:
        return COLOURS[:3] if self.heard else SIGNALS

    def _other(self, seat: str) -> str:
        return self.seats[1 - self.seats.index(seat)]


def save_tiny_model(folder: Path, seed: int) -> None:
    """Save a two-layer Llama with random weights, whose tokens are the tasks' words."""
    import tokenizers
    import torch
    import transformers

    from gym_agents.models.hf.loading import quiet_progress_bars

    other = "out heard nothing sees says value :"
    words = ["<end>", "<unk>", *COLOURS, *THINGS, *KEYS, *SIGNALS, *Signals.seats, *other.split()]
    inner = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: i for i, word in enumerate(words)}, "<unk>")
    )
    inner.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    inner.add_special_tokens(["<end>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<end>", chat_template=_TEMPLATE
    )
    config = transformers.AutoConfig.for_model(
        "llama",
        vocab_size=len(words),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.1,
        bos_token_id=None,
        eos_token_id=0,
    )
    torch.manual_seed(seed)
    with quiet_progress_bars():
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
