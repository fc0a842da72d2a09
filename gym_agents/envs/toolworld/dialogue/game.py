"""`ToolDialogue-v0`: any tool world, with the customer as a seat."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Self

from gym_agents.core.actions import ToolCall, parse_tool_call
from gym_agents.core.errors import InputError, InvalidAction, require_choice
from gym_agents.core.game import GameOutcome, TextGame
from gym_agents.core.seating import find_seat
from gym_agents.envs.toolworld.dialogue import wording
from gym_agents.envs.toolworld.dialogue.consent import Consent
from gym_agents.envs.toolworld.dialogue.customer import Customer
from gym_agents.envs.toolworld.dialogue.desk import open_desk
from gym_agents.envs.toolworld.dialogue.moves import (
    CONFIRM,
    CONFIRM_SCHEMA,
    CUSTOMER_SCHEMAS,
    Prompt,
    read_agent_move,
    read_response,
)
from gym_agents.envs.toolworld.dialogue.oracle import Interview
from gym_agents.envs.toolworld.dialogue.personas import PERSONAS
from gym_agents.worlds.script import Script
from gym_agents.worlds.spec import BUILT_IN_TOOLS

AGENT, CUSTOMER = "agent_0", "customer_0"

_SPARE_TURNS = 20
_TURNS_PER_FACT_OR_CALL = 3


class ToolDialogue(TextGame):
    """The world's own environment, the `desk`, picks the task, runs the tools and grades the rows.

    Only the agent can end the game, and `max_turns` counts only its turns.
    """

    seats = (AGENT, CUSTOMER)
    supporting_seats = (CUSTOMER,)
    scripts = {CUSTOMER: tuple(PERSONAS)}  # noqa: RUF012 (never changed)
    blocking = False

    def __init__(
        self,
        world: str | os.PathLike[str] | None = None,
        env: str | None = None,
        persona: str | None = None,
        max_turns: int | None = None,
        render_mode: str | None = None,
        **forwarded: Any,
    ) -> None:
        self.desk = open_desk(type(self), env, forwarded if world is None else forwarded | {"world": world})
        self.splits = self.desk.splits
        super().__init__(split=self.desk.split, max_turns=max_turns, render_mode=render_mode)
        self.borrow_tasks(self.desk)
        self._fixed_turns = max_turns
        if persona is not None:
            require_choice("persona", persona, PERSONAS)
            self.cast(CUSTOMER, persona)

    def start(self) -> None:
        desk = self.desk
        desk.reset(seed=self.task)
        world, task = desk.attempt.world, desk.attempt.task
        if CONFIRM in world.tools:
            raise InputError(
                f"The world {world.spec.name} has a tool {CONFIRM}, a name that the dialogue needs."
            )
        self.task_id, self.task_type, self.difficulty = desk.task_id, desk.task_type, desk.difficulty
        script = task.script or Script(opening=task.request)
        work = len(script.facts) + max(task.difficulty, len(task.solution) - 1)
        self.max_turns = (
            self._fixed_turns or max(_SPARE_TURNS, desk.max_turns) + _TURNS_PER_FACT_OR_CALL * work
        )
        drawn = self.rng.choice(list(PERSONAS))
        self._customer = Customer.meet(script, PERSONAS[self.casting.get(CUSTOMER, drawn)], self.rng)
        self._consent, self._interview = Consent(), Interview()
        self._prompt: Prompt | None = Prompt("opening")
        self._shown = "The customer has not spoken yet."
        self._heard: frozenset[str] = frozenset()
        self._agent_turns = self._customer_faults = 0
        self._is_second_try = False

    def movers(self) -> Sequence[str]:
        return [CUSTOMER if self._prompt else AGENT]

    def out_of_turns(self) -> bool:
        return self._agent_turns >= self.max_turns

    def instructions_for(self, seat: str) -> str:
        return f"{self.desk.instructions}\n{wording.AGENT_RULES}" if seat == AGENT else wording.CUSTOMER_RULES

    def tools_for(self, seat: str) -> Sequence[dict[str, Any]]:
        return [*self.desk.tools, CONFIRM_SCHEMA] if seat == AGENT else CUSTOMER_SCHEMAS

    def view(self, seat: str) -> str:
        if seat == AGENT:
            return self._shown
        if self._prompt:
            return wording.shown_to_customer(self._customer, self._prompt)
        return "[The agent is silent.]"

    def visible_state(self, seat: str) -> object:
        if seat == AGENT:
            return [self.desk.visible_state(), self._heard, self._consent]
        return [self.task_id, self._heard, self.view(seat)]

    def act(self, actions: Mapping[str, str]) -> GameOutcome:
        if self._prompt:
            return self._customer_acts(self._prompt, actions[CUSTOMER])
        return self._agent_acts(actions[AGENT])

    def script(self, seat: str) -> str:
        if find_seat(seat, self.seats) == AGENT:
            return super().script(seat)
        return str(self._customer.respond(self._prompt)) if self._prompt else ""

    def oracle(self, seat: str) -> str:
        if find_seat(seat, self.seats) == CUSTOMER:
            return self.script(seat)
        call = parse_tool_call(self.desk.oracle())
        return self._interview.next_move(self._customer, self._consent, self.desk.attempt.world, call)

    def noop(self, seat: str) -> str:
        return self.desk.noop() if seat == AGENT else ""

    def measures(self, seat: str) -> Mapping[str, float]:
        if seat == CUSTOMER:
            return {"customer_faults": self._customer_faults}
        return {**self.desk.measures(), "unconfirmed_write": self._consent.is_broken}

    def task_key(self) -> str:
        return self.desk.task_key()

    def fork(self) -> Self:
        twin = self.shallow_fork()
        twin.desk = self.desk.fork()
        return twin

    def close(self) -> None:
        self.desk.close()

    def _agent_acts(self, action: str) -> GameOutcome:
        self._agent_turns += 1
        self._shown = ""
        attempt = self.desk.attempt
        try:
            move = read_agent_move(action, attempt.world)
        except InvalidAction as error:
            return GameOutcome(invalid={AGENT: f"Error: {error}"})
        # A request with no write is never confirmed, so a change of mind also comes at the agent's last word.
        if (
            isinstance(move, ToolCall)
            and move.name in BUILT_IN_TOOLS
            and self._customer.reconsidered().to_correct
        ):
            move = Prompt("ending")
        if isinstance(move, ToolCall):
            return self._call(move)
        self._interview = self._interview.after(move, self._customer)
        if move.kind != "talk":
            self._customer = self._customer.reconsidered()
        self._prompt = move
        return GameOutcome()

    def _call(self, call: ToolCall) -> GameOutcome:
        attempt = self.desk.attempt
        before = attempt.database.changes()
        outcome = self.desk.act(str(call))
        rewards = {AGENT: outcome.rewards}
        if not outcome.valid:
            return GameOutcome(rewards=rewards, invalid={AGENT: outcome.observation})
        self._shown = outcome.observation
        if attempt.database.changes() != before:
            self._consent = self._consent.after_write(attempt.world, call)
        if not outcome.success or self._consent.is_broken:
            return GameOutcome(done=outcome.done, rewards=rewards)
        return GameOutcome(success=[AGENT] if self._customer_faults else self.seats, rewards=rewards)

    def _customer_acts(self, prompt: Prompt, action: str) -> GameOutcome:
        """After two invalid replies the script stands in, so that a poor customer cannot stall the agent."""
        customer, invalid = self._customer, {}
        try:
            response = read_response(action, prompt)
            if response.accepts and not customer.may_accept:
                raise InvalidAction("You cannot accept this. Decline, and say what the agent does not know.")
        except InvalidAction as error:
            self._customer_faults += 1
            if not self._is_second_try:
                self._is_second_try = True
                raise
            response, invalid = customer.respond(prompt), {CUSTOMER: f"{error} {wording.STAND_IN}"}
        if response.accepts:
            self._consent = self._consent.allowing(self.desk.attempt.world, prompt.calls)
        self._customer, self._prompt, self._is_second_try = customer.after(prompt, response), None, False
        self._shown = wording.shown_to_agent(prompt, response)
        self._heard |= {self._shown}
        return GameOutcome(invalid=invalid)
