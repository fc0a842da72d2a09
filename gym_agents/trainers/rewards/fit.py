"""Refuses reward terms that cannot work, before anything is trained."""

from collections.abc import Iterator

from gym_agents.agents.prompt import Prompt
from gym_agents.core.errors import InputError
from gym_agents.core.schema import validate
from gym_agents.models.naming import Hosting, name_model
from gym_agents.trainers.rewards.costs import Format
from gym_agents.trainers.rewards.introspection import Hindsight, Information, Uncertainty
from gym_agents.trainers.rewards.judges import Pairwise
from gym_agents.trainers.rewards.term import Term
from gym_agents.trainers.rewards.verdicts import POLICY, Judge
from gym_agents.trainers.stages import Reinforcement, Stage

_READ_TOTALS_ONLY = "grpo dr_grpo rloo reinforce_pp_baseline tree_grpo retry counterfactual dr_mas marginal"


def require_terms(stage: Stage, prompt: Prompt) -> None:
    """Refuse a judge that is not there, and a term that the stage's estimator, plan or context cannot use."""
    if not isinstance(stage, Reinforcement):
        return
    for name, term in stage.rewards.terms.items():
        for fault in _faults(term, stage, prompt):
            raise InputError(f"rewards.{name}: {fault}")


def _faults(term: Term, stage: Reinforcement, prompt: Prompt) -> Iterator[str]:
    estimator, plan = stage.advantage["name"], stage.rollout.name
    actor = prompt.context and prompt.context.actor
    if actor and isinstance(term, Format | Uncertainty | Information | Hindsight):
        yield f"it reads the moves that the policy writes, and {actor} writes them all."
    if isinstance(term, Hindsight) and estimator in _READ_TOTALS_ONLY.split():
        yield (
            f"it moves credit between turns, and {estimator} reads only an episode's total. "
            "Use gigpo, rebn or ppo."
        )
    if isinstance(term, Pairwise) and stage.group_size < 2:
        yield "it compares attempts, so group_size must be at least 2."
    if isinstance(term, Pairwise) and plan in ("counterfactual", "muted"):
        yield f"it ranks attempts, and the counterfactuals of rollout {plan} have no rank. Use a rubric."
    if isinstance(term, Judge) and term.model != POLICY:
        try:
            name_model(term.model, base_url=term.base_url, hosting=validate(Hosting, term.hosting, "hosting"))
        except InputError as error:
            yield str(error).replace("--base-url", "base_url")
