"""Each named method is a few defaults for a stage. Whatever a recipe sets itself takes their place."""

from collections.abc import Mapping
from typing import Any

_GSPO = {
    "ratio": "sequence",
    "clip_low": 3e-4,
    "clip_high": 4e-4,
    "dual_clip": None,
    "aggregation": "seq-mean-token-mean",
}
_CRITIC = {"critic": {}, "group_size": 1}

METHODS: dict[str, dict[str, Any]] = {
    "grpo": {},
    "dr_grpo": {"advantage": "dr_grpo", "loss": {"aggregation": "seq-mean-token-sum-norm"}},
    "rloo": {"advantage": "rloo"},
    "loop": {
        "advantage": {"name": "rloo", "threshold": 0.01},
        "loss": {"clip_low": 1 - 1 / 1.1, "clip_high": 0.1, "dual_clip": None},
        "epochs": 2,
        "max_grad_norm": 0.1,
    },
    "reinforce_pp": {"advantage": "reinforce_pp", "group_size": 1},
    "reinforce_pp_baseline": {"advantage": "reinforce_pp_baseline"},
    "rebn": {"advantage": "rebn", "group_size": 1},
    "gigpo": {"advantage": "gigpo"},
    "hgpo": {"advantage": "hgpo"},
    "proxmo": {"advantage": "proxmo"},
    "gspo": {"loss": _GSPO},
    "epo": {"loss": {"entropy": 0.001, "corridor": {}}},
    "ppo": {"advantage": "token_gae", **_CRITIC},
    "turn_ppo": {"advantage": "turn_gae", **_CRITIC},
    "hae": {"advantage": "hae", **_CRITIC},
    "duca": {"advantage": "duca", **_CRITIC},
    "starpo_s": {
        "advantage": "token_gae",
        "critic": {},
        "filter": {"top_fraction": 0.25},
        "loss": {"clip_high": 0.28, "entropy": 0.001},
    },
    "tree_grpo": {"advantage": "tree_grpo", "rollout": "tree", "group_size": 2},
    "retry": {"advantage": "retry", "rollout": "retry", "group_size": 4},
    "counterfactual": {"advantage": "counterfactual", "rollout": "counterfactual", "group_size": 1},
    "magrpo": {"advantage": "magrpo"},
    "dr_mas": {"advantage": "dr_mas"},
    "maac": {"advantage": "maac", "critic": {"kind": "central"}, "group_size": 1},
    "marginal": {"advantage": "marginal", "rollout": "muted"},
    "act": {"rollout": "choice"},
}


def with_defaults(stage: Mapping[str, Any]) -> dict[str, Any]:
    """Fill a stage in from its method. A section is merged key by key, unless it names something else."""
    method = stage.get("method", "grpo")
    preset = METHODS.get(method, {}) if isinstance(method, str) else {}
    defaults = _spelt_out({"advantage": "grpo", "rollout": "group", **preset})
    merged = defaults | _spelt_out(stage)
    for key, default in defaults.items():
        own = merged[key]
        if isinstance(default, dict) and isinstance(own, dict) and key != "filter":
            is_same = own.get("name", default.get("name")) == default.get("name")
            merged[key] = default | own if is_same else own
    return merged


def _spelt_out(stage: Mapping[str, Any]) -> dict[str, Any]:
    named = {key: {"name": stage[key]} for key in ("advantage", "rollout") if isinstance(stage.get(key), str)}
    return {**stage, **named}
