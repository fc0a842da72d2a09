"""A workflow over any single-agent environment: a critic may send each action back once."""

from collections.abc import Mapping

from gym_agents import Workflow

SOLVER, CRITIC = "solver_0", "critic_0"


class SolverCritic(Workflow):
    seats = (SOLVER, CRITIC)
    roles = {  # noqa: RUF012 (never changed)
        SOLVER: "A critic reads each action first. If it objects, your next reply is played instead.",
        CRITIC: "You review a solver's actions. Reply `approve`, or at a small cost say what is wrong.",
    }

    def begin(self) -> None:
        self.stage, self.draft = "draft", ""
        self.tell(self.seats, self.observation)

    def movers(self) -> list[str]:
        return [CRITIC if self.stage == "review" else SOLVER]

    def play(self, actions: Mapping[str, str]) -> None:
        if self.stage == "draft":
            self.stage, self.draft = "review", actions[SOLVER]
            self.relay(SOLVER, CRITIC, self.draft)
        elif self.stage == "review" and actions[CRITIC].lower().strip(".`") != "approve":
            self.stage = "revise"
            self.relay(CRITIC, SOLVER, actions[CRITIC])
            self.pay(CRITIC, "objection", -0.02)
        else:
            self.stage = "draft"
            self.tell(self.seats, self.submit(actions.get(SOLVER, self.draft)))

    def oracle(self, seat: str) -> str:
        best = self.env_oracle()
        return best if seat == SOLVER else "approve" if self.draft == best else f"Try {best}"
