"""Each published output, from the code that training uses: a recipe's stage, its estimator and its loss.

A case is recognised by the function that produced it, so further cases of the same form need no new code.
"""

import json
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import torch

from gym_agents import Ending
from gym_agents.trainers import losses
from gym_agents.trainers.advantages.anchors import step_returns
from gym_agents.trainers.advantages.returns import token_returns
from gym_agents.trainers.advantages.trajectories import HEADS, TOKEN_REWARDS, trajectories_of
from gym_agents.trainers.credit import batch_of, estimate
from gym_agents.trainers.information import information_of
from gym_agents.trainers.local.update import Objective, accumulate_gradients
from gym_agents.trainers.replay import ReplayBuffer
from gym_agents.trainers.rows import Row
from gym_agents.trainers.settings import Correction, Corridor, Horizon, Loss, Replay
from gym_agents.trainers.stages import Reinforcement
from tests.conftest import REFERENCE_DATA
from tests.support.episodes import episode, group, turn

PATH = REFERENCE_DATA / "algorithms" / "vectors.json"
VECTORS = json.loads(PATH.read_text()) if PATH.exists() else {"inputs": {}, "cases": [{"name": "none"}]}


@pytest.mark.parametrize("case", VECTORS["cases"], ids=lambda case: case["name"])
def test_the_published_output_is_reproduced(reference_data, case):
    family = max((name for name in RUNNERS if case["name"].startswith(name)), key=len)
    found = RUNNERS[family](VECTORS["inputs"].get(case["input"]), case["params"])
    assert found.keys() == case["output"].keys()
    for name, expected in case["output"].items():
        assert_close(found[name], expected, name)


def assert_close(found, expected, place):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected:
            assert_close(found[key], expected[key], f"{place} of {key}")
    else:
        # A value for a whole episode must be that of each of its turns.
        assert np.ndim(expected) == 0 or np.shape(found) == np.shape(expected), place
        np.testing.assert_allclose(np.asarray(found, dtype=float), expected, 1e-5, 2e-5, err_msg=place)


def stage(name, options=None, **settings):
    return Reinforcement(steps=1, learning_rate=1, advantage={"name": name, **(options or {})}, **settings)


def pick(params, *names, **renamed):
    return {name: params[name] for name in names} | {name: params[old] for name, old in renamed.items()}


# Episodes of steps

SWITCH, KEEP, SUBGOAL, ACTION = (
    "<switch>SWITCH</switch>",
    "<switch>  KEEP</switch>",
    "<subgoal>s</subgoal>",
    "<action>a</action>",
)
AT_SUBGOAL, AT_ACTION = len(SWITCH), len(SWITCH + SUBGOAL)


def played(inputs):
    """Give episodes, and the input behind each."""
    episodes, roots = [], {}
    for number, each in enumerate(inputs):
        if "steps" in each:
            turns = [
                turn(
                    step["reward"],
                    step=index,
                    seen=step["observation"],
                    reply=(SWITCH if step["new_subgoal"] else KEEP) + SUBGOAL + ACTION,
                    valid=step["valid"],
                )
                for index, step in enumerate(each["steps"])
            ]
            ending = Ending.TERMINATED if each["terminated"] else Ending.TRUNCATED
            made = episode(turns, group=each["group"], attempt=number, ending=ending)
            root = roots.setdefault(each["tree"], made.id)
            episodes.append(made if root == made.id else replace(made, parent=root, branch_turn=0))
        else:
            turns = [turn(seat=f"{one['role']}_0", valid=one["valid"]) for one in each["turns"]]
            returns = {one.seat: each["episode_return"] for one in turns}
            episodes.append(episode(turns, group=each["group"], attempt=number, returns=returns))
    return episodes


def by_id(inputs, groups, nested, read=lambda entries: entries):
    pairs = (
        pair for own, values in zip(groups, nested, strict=True) for pair in zip(own, values, strict=True)
    )
    return {inputs[made.attempt]["id"]: read(entries) for made, entries in pairs}


def advantages(inputs, name, options, penalty=0):
    chosen = stage(name, options, invalid_penalty=penalty)
    batch = batch_of(played(inputs), chosen)
    return by_id(inputs, batch.groups, estimate(batch, chosen).advantages)


def minus(first, second):
    return {key: np.subtract(first[key], second[key]) for key in first}


def plain(name, *names, **fixed):
    def run(inputs, params):
        options = pick(params, *names) | fixed
        return {"advantage": advantages(inputs, name, options, params.get("invalid_penalty", 0))}

    return run


def with_parts(name, *names, **fixed):
    """The episode's part is what is left with omega = 0."""

    def run(inputs, params):
        whole = plain(name, *names, **fixed)(inputs, params)["advantage"]
        first = plain(name, *names, **fixed)(inputs, params | {"omega": 0})["advantage"]
        return {"advantage": whole, "episode_part": first, "step_part": minus(whole, first)}

    return run


def tree_grpo(inputs, params):
    whole, across = (advantages(inputs, name, {"singleton": "raw"}) for name in ("tree_grpo", "grpo"))
    return {"advantage": whole, "inter_tree": across, "intra_tree": minus(whole, across)}


def discounted_return(inputs, params):
    found = trajectories_of(batch_of(played(inputs)).groups)
    return {
        "return_to_go": {
            inputs[each.episode.attempt]["id"]: step_returns([each], params["gamma"], 0) for each in found
        }
    }


def dr_mas(inputs, params):
    return plain("dr_mas", per="role" if params["per_role"] else "team", singleton="raw")(inputs, params)


def with_critic(inputs, name, options, places):
    """The critic's outputs are NaN wherever the estimator should not look."""
    chosen = stage(name, options, critic={})
    batch = batch_of(played(inputs), chosen)

    def outputs(step):
        values = np.full((len(SWITCH + SUBGOAL + ACTION), HEADS), np.nan)
        for key, place in places.items():
            values[place] = step[key]
        return values

    values = [[list(map(outputs, inputs[made.attempt]["steps"])) for made in own] for own in batch.groups]
    result = estimate(batch, chosen, values=values, decode=lambda ids: "".join(map(chr, ids)))

    def at(nested, place):
        return by_id(inputs, batch.groups, nested, lambda turns: [np.asarray(each)[place] for each in turns])

    return result, at


def turn_gae(inputs, params):
    result, at = with_critic(inputs, "turn_gae", pick(params, "gamma", "lam"), {"value": (0, 0)})
    return {"advantage": at(result.advantages, ()), "value_target": at(result.targets, (0, 0))}


def hae(inputs, params):
    options = pick(params, "gamma", "lam_low", "lam_high", "normalise", "bootstrap_truncated")
    places = {"value": (AT_ACTION, 0), "high_value": (0, 1), "switch_value": (0, 2)}
    result, at = with_critic(inputs, "hae", options, places)
    found = {}
    for level, token, place in zip(
        ("low", "high", "switch"), (AT_ACTION, AT_SUBGOAL, 0), places.values(), strict=True
    ):
        found[f"{level}_advantage"] = at(result.advantages, token)
        found[f"{level}_target"] = {
            key: np.nan_to_num(each) for key, each in at(result.targets, place).items()
        }
    return found


# Rows of tokens


def spans(mask):
    """Give the positions of each run of policy tokens, which is a turn."""
    return [list(run) for on, run in groupby(range(len(mask)), key=mask.__getitem__) if on]


def scattered(inputs, by_row):
    """Put each row's values back at its masked positions."""
    table = np.zeros(np.shape(inputs["mask"]))
    table[np.array(inputs["mask"]) == 1] = np.hstack([np.hstack(row) for row in by_row])
    return table


def token_batch(inputs, chosen):
    episodes = []
    for row, (name, mask, rewards) in enumerate(
        zip(inputs["group"], inputs["mask"], inputs["reward"], strict=True)
    ):
        paid = [np.take(rewards, span).tolist() for span in spans(mask)]
        turns = [turn(sum(each), tokens=len(each), extras={TOKEN_REWARDS: each}) for each in paid]
        episodes.append(episode(turns, group=name, attempt=row, returns={"agent_0": sum(rewards)}))
    batch = batch_of(episodes, chosen)
    assert [each.attempt for own in batch.groups for each in own] == list(range(len(episodes)))
    return batch


def flat_rows(nested):
    return [turns for own in nested for turns in own]


def token_gae(inputs, params):
    chosen = stage("token_gae", pick(params, "gamma", "lam"), critic={})
    batch = token_batch(inputs, chosen)

    def outputs(row):
        return [
            np.take(inputs["value"][row], span)[:, None].repeat(HEADS, 1)
            for span in spans(inputs["mask"][row])
        ]

    result = estimate(batch, chosen, values=[[outputs(each.attempt) for each in own] for own in batch.groups])
    targets = [[each[:, 0] for each in turns] for turns in flat_rows(result.targets)]
    return {
        "advantage": scattered(inputs, flat_rows(result.advantages)),
        "value_target": scattered(inputs, targets),
    }


def reinforce_pp(inputs, params):
    options = pick(params, "gamma", reset_each_turn="reset_at_masked_tokens")
    chosen = stage("reinforce_pp", options)
    batch = token_batch(inputs, chosen)
    return {
        "advantage": scattered(inputs, flat_rows(estimate(batch, chosen).advantages)),
        "return_to_go": scattered(
            inputs, [token_returns(each, **options) for each in trajectories_of(batch.groups)]
        ),
    }


def reinforce_pp_baseline(inputs, params):
    chosen = stage("reinforce_pp_baseline", {"singleton": "raw"})
    return {
        "advantage": scattered(inputs, flat_rows(estimate(token_batch(inputs, chosen), chosen).advantages))
    }


def masked(inputs, field):
    return torch.tensor(inputs[field], dtype=torch.float64)[torch.tensor(inputs["mask"]) == 1]


def spread(inputs, values):
    return scattered(inputs, [[values.detach().numpy()]])


class GivenPolicy:
    """Stands where a network would, and predicts the case's log-probabilities. A row's ids are its number."""

    uses_tree = False
    network = torch.nn.Identity()

    def __init__(self, table):
        self.table = torch.tensor(table, dtype=torch.float64, requires_grad=True)

    def predict(self, rows):
        self._rows = rows
        return self

    def logprobs(self, temperature):
        return torch.cat([self.table[row.ids[0]][row.mask] for row in self._rows])


def policy_loss(inputs, params, ratio="token"):
    width = len(inputs["mask"][0])
    # Verl's Dr. GRPO mode does not divide by the number of rows. Ours of that name does.
    mode = params["aggregation"].replace("seq-mean-token-sum-norm", "token-sum-norm")
    bounds = pick(params, "dual_clip", "tis", clip_low="eps_low", clip_high="eps_high")
    loss = Loss(**bounds, aggregation=mode, ratio=ratio, length=width)
    rows = []
    for number, mask in enumerate(inputs["mask"]):
        advantage, sampler = [inputs["advantage"][number]] * width, inputs["sampler_logp"][number]
        rows.append(Row([number] * width, list(map(bool, mask)), advantage, sampler))
        rows[-1].old = rows[-1].masked(inputs["old_logp"][number])
    policy = GivenPolicy(inputs[params["logp_field"]])
    figures = accumulate_gradients(policy, rows, Objective(loss), token_budget=2 * width)
    return pick(figures, "loss", "clip_fraction", "dual_clip_fraction", "approx_kl") | {
        "grad_logp": policy.table.grad
    }


def tis(inputs, params):
    sequences = torch.tensor(inputs["mask"]).nonzero()[:, 0]
    known = losses.Known(None, None, sequences, masked(inputs, "sampler_logp"), masked(inputs, "old_logp"))
    return {"weight": spread(inputs, losses.importance_weights(known, Correction(**params)))}


def kl(inputs, params):
    pair = masked(inputs, params["logp_field"]), masked(inputs, "ref_logp")
    return {form: spread(inputs, losses.kl_divergence(*pair, form)) for form in ("k1", "k2", "k3")}


def value_loss(inputs, params):
    values = (masked(inputs, field) for field in ("new_value", "value", "value_target"))
    return {"loss": losses.value_loss(*values, params["clip"]).mean()}


def epo(inputs, params):
    corridor = Corridor(**pick(params, low="kappa_low", high="kappa_high", flat_penalty="penalty"))
    usual = [
        [params["history_mean_by_turn"][number]] * len(inputs["mask"][0]) for number in inputs["turn_index"]
    ]
    entropy = masked(inputs, "entropy").requires_grad_()
    penalty = losses.corridor_penalty(entropy, masked(inputs | {"usual": usual}, "usual"), corridor)
    return {
        "penalty": spread(inputs, penalty),
        "penalty_has_gradient": penalty.requires_grad,
        "phase_weight": [losses.corridor_weight(step, params["horizon"]) for step in params["iterations"]],
    }


# Filters, diagnostics and schedules


def filter_by(rule):
    def run(inputs, params):
        groups = [
            group(*([value] for value in returns), name=f"{number:03}")
            for number, returns in enumerate(inputs)
        ]
        batch = batch_of(
            [each for own in groups for each in own], stage("grpo", filter={rule: params["value"]})
        )
        return {"kept_groups": [int(own[0].group) for own in batch.groups]}

    return run


def mi_proxy(inputs, params):
    found = information_of(np.array(inputs["mean_logp"]), inputs["own_prompt"])
    names = ("matched", "marginal", "retrieval_accuracy")
    return {name: getattr(found, name) for name in names} | {"mi": found.mutual_information}


def freshness_per(inputs, params):
    buffer = ReplayBuffer(Replay(priority="reward", **pick(params, "tau", "alpha", "beta")))
    for reward, step in zip(inputs["reward"], inputs["collected_at"], strict=True):
        buffer.add([], reward, step)
    return dict(zip(("probability", "importance_weight"), buffer.chances(inputs["now"]), strict=True))


def scaling_inter(inputs, params):
    horizon = Horizon(turns=params["horizons"], every=params["stage_length"])
    return {"horizon": [horizon.limit(iteration - 1) for iteration in params["iterations"]]}


GIGPO = "gigpo", "gamma", "std", "omega", "weighting", "similarity"
RUNNERS = {
    "grpo": plain("grpo", "std", "weighting", singleton="raw"),
    "dr_grpo": plain("dr_grpo", "weighting", singleton="raw"),
    "rloo": plain("rloo", "weighting", singleton="raw"),
    "tree_grpo": tree_grpo,
    "discounted_return": discounted_return,
    "gigpo": plain(*GIGPO, singleton="raw"),
    "gigpo_trajectory_weighted": with_parts(*GIGPO, singleton="raw"),
    "hgpo": plain("hgpo", "gamma", "history", "std", "alpha", "episode_level", singleton="raw"),
    "proxmo": with_parts(
        "proxmo", "gamma", "omega", "alpha", "beta", "temperature", rate="mean_return", singleton="raw"
    ),
    "rebn": plain("rebn", "gamma"),
    "turn_gae": turn_gae,
    "hae": hae,
    "dr_mas": dr_mas,
    "multi_agent_grpo": dr_mas,
    "token_gae": token_gae,
    "reinforce_pp": reinforce_pp,
    "reinforce_pp_baseline": reinforce_pp_baseline,
    "tis": tis,
    "ppo": policy_loss,
    "gspo": lambda inputs, params: policy_loss(inputs, params, "sequence"),
    "kl": kl,
    "value_loss": value_loss,
    "epo": epo,
    **{f"filter_{rule}": filter_by(rule) for rule in ("top_fraction", "top_p", "min_p")},
    "mi_proxy": mi_proxy,
    "freshness_per": freshness_per,
    "scaling_inter": scaling_inter,
}
