"""Refuses a recipe whose stages do not go with its prompt's context or help."""

from gym_agents.agents.context.budget import require_budget
from gym_agents.agents.context.companions import Companions
from gym_agents.agents.demonstrating import require_imitable
from gym_agents.core.errors import InputError
from gym_agents.trainers.recipe import Recipe
from gym_agents.trainers.stages import Imitation, Reinforcement, Rejection


def require_prompt(recipe: Recipe) -> None:
    """Load no weights, and reach no server."""
    context, help_ = recipe.prompt.context, recipe.prompt.help
    if context:
        require_budget(context.budget, recipe.max_tokens, "max_tokens")
    if context and context.actor:
        Companions(recipe.device).named(context.actor, context)
    if help_ and help_.model:
        Companions(recipe.device).named(help_.model, help_)
    for name, stage in recipe.stages.items():
        if isinstance(stage, Imitation):
            require_imitable(recipe.prompt)
        if not (help_ and help_.to):
            continue
        if isinstance(stage, Rejection):
            raise InputError(
                f"The stage {name} cannot charge for help, so it would teach the policy always to ask. "
                "Use an RL stage with `rewards: {help: {cost: X}}`."
            )
        if isinstance(stage, Reinforcement) and stage.rewards.help is None:
            raise InputError(
                f"Help would be free in the stage {name}. Give it `rewards: {{help: {{cost: X}}}}`."
            )
