"""What needs a GPU in verl, done on a CPU: its vLLM servers and FSDP workers. Runs in verl's venv.

The workers hold a real model and call verl's own losses, on two pretended ranks.
"""

import copy
import json
import random
from pathlib import Path
from types import SimpleNamespace

import peft
import torch
import transfer_queue as tq
import transformers
from tensordict import TensorDict
from verl.utils import tensordict_utils
from verl.utils.config import omega_conf_to_dataclass
from verl.workers.rollout.replica import TokenOutput
from verl.workers.utils.losses import ppo_loss, value_loss

RANKS = 2


class Sampler:
    """Draws as the local trainer's sampler does, from the weights that were last published."""

    def __init__(self, path):
        self.path, self.stamp = path, None

    async def generate(self, request_id, *, prompt_ids, sampling_params):
        if self.stamp != (stamp := self.path.stat().st_mtime_ns):
            self.stamp, (self.network, self.step) = stamp, torch.load(self.path, weights_only=False)
        rng, temperature = random.Random(sampling_params["seed"]), sampling_params["temperature"]
        ids, logprobs = [], []
        while len(ids) < sampling_params["max_tokens"] and not {*ids} & {*sampling_params["stop_token_ids"]}:
            with torch.no_grad():
                logits = self.network(input_ids=torch.tensor([prompt_ids + ids])).logits[0, -1]
            scores = (logits / (temperature or 1)).log_softmax(-1)
            cumulative = scores.exp().cumsum(-1, dtype=torch.float64)
            drawn = torch.searchsorted(cumulative, rng.random() * cumulative[-1], right=True)
            ids.append(int(drawn if temperature else scores.argmax()))
            logprobs.append(float(scores[ids[-1]]))
        return TokenOutput(token_ids=ids, log_probs=logprobs, extra_fields={"global_steps": self.step})


class Workers:
    def __init__(self, settings, model, is_critic=False):
        self._dispatch_info = {"actor": list(range(RANKS))}
        self.model, self.is_critic, self.updates = model, is_critic, []
        self.network = transformers.AutoModelForCausalLM.from_pretrained(model.path)
        self.reference = copy.deepcopy(self.network)
        if is_critic:
            self.network.lm_head = torch.nn.Linear(self.network.config.hidden_size, 1)
            for weight in self.network.lm_head.parameters():
                torch.nn.init.zeros_(weight)
        if model.lora_rank:
            lora = {"r": model.lora_rank, "lora_alpha": model.lora_alpha, "task_type": "CAUSAL_LM"}
            self.lora = json.dumps(lora)
            self.network = peft.get_peft_model(
                self.network, peft.LoraConfig(target_modules="all-linear", **lora)
            )
        self.config = omega_conf_to_dataclass(settings)
        optim = self.config.optim
        self.optimiser = torch.optim.AdamW(
            self.network.parameters(), optim.lr, weight_decay=optim.weight_decay
        )

    def compute_log_prob(self, batch, network=None):
        with torch.no_grad():
            output = self._forward(network or self.network, fetch(batch))
        tq.kv_batch_put(
            keys=batch.keys, partition_id="train", fields=TensorDict(output, batch_size=len(batch))
        )
        return batch

    def compute_ref_log_prob(self, batch):
        return self.compute_log_prob(batch, self.reference)

    def infer_batch(self, batch):
        self.compute_log_prob(batch)
        return SimpleNamespace(futures=[])

    def update_actor(self, batch):
        assert batch.extra_info["mini_batch_size"] == len(batch)
        whole, losses = fetch(batch), []
        for data in map(fetch, batch.chunk(RANKS)):
            tensordict_utils.assign_non_tensor(
                data, dp_size=RANKS, batch_num_tokens=int(whole["loss_mask"].sum())
            )
            loss, _ = (value_loss if self.is_critic else ppo_loss)(
                self.config, self._forward(self.network, data), data
            )
            (loss / RANKS).backward()
            losses.append(loss.item() / RANKS)
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), self.config.optim.clip_grad)
        self.optimiser.step()
        self.optimiser.zero_grad()
        columns = (whole[name].unbind() for name in ("input_ids", "response_mask", "advantages"))
        rows = [[part.tolist() for part in row] for row in zip(*columns, strict=True) if row[1].any()]
        self.updates.append(rows)
        name = "critic/vf_loss" if self.is_critic else "actor/pg_loss"
        return {"metrics": {name: [sum(losses)], "grad_norm": [float(norm)]}}

    def train_mini_batch(self, batch):
        output = self.update_actor(batch)
        return SimpleNamespace(get=lambda: output)

    def save_checkpoint(self, local_path, *_, **__):
        folder = Path(local_path)
        self.reference.config.save_pretrained(folder / "huggingface")
        transformers.AutoTokenizer.from_pretrained(self.model.path).save_pretrained(folder / "huggingface")
        torch.save(self.network.state_dict(), folder / "model_world_size_1_rank_0.pt")
        torch.save(self.optimiser.state_dict(), folder / "optim_world_size_1_rank_0.pt")
        (folder / "fsdp_config.json").write_text('{"world_size": 1}')
        if self.model.lora_rank:
            (folder / "lora_train_meta.json").write_text(self.lora)

    def load_checkpoint(self, local_path, **_):
        self.network.load_state_dict(torch.load(f"{local_path}/model_world_size_1_rank_0.pt"))
        self.optimiser.load_state_dict(torch.load(f"{local_path}/optim_world_size_1_rank_0.pt"))

    def _forward(self, network, data):
        rows = data["input_ids"].unbind()
        assert max(map(len, rows)) <= data["max_token_len_per_gpu"]
        logits = [network(input_ids=ids[None]).logits[0] for ids in rows]
        if self.is_critic:
            return {"values": nested([each[:, 0] for each in logits])}
        scores = [(each / data["temperature"]).log_softmax(-1) for each in logits]
        chosen = [each.gather(1, ids.roll(-1)[:, None])[:, 0] for each, ids in zip(scores, rows, strict=True)]
        entropy = {"entropy": nested([-(each.exp() * each).sum(-1) for each in scores])}
        return {"log_probs": nested(chosen), **(entropy if data["calculate_entropy"] else {})}


def fetch(batch):
    assert len(batch) % RANKS == 0 or batch.extra_info.get("mini_batch_size") == len(batch) * RANKS
    data = tq.kv_batch_get(keys=batch.keys, partition_id=batch.partition_id)
    tensordict_utils.assign_non_tensor(data, **batch.extra_info)
    return data


def nested(rows):
    return torch.nested.as_nested_tensor(rows, layout=torch.jagged)


def set_up(trainer):
    """Stands for `PPOTrainer._setup`, of which it keeps all that needs no GPU."""
    config = trainer.config
    trainer._init_tokenizer()
    trainer._init_dataloader()
    trainer._init_dump_executor()
    trainer._init_resource_pool_mgr()
    actor = trainer.actor_rollout_wg = Workers(config.actor_rollout_ref.actor, config.actor_rollout_ref.model)
    trainer.ref_policy_wg, trainer.ref_in_actor = actor, False
    if trainer.use_critic:
        trainer.critic_wg = Workers(config.critic, config.critic.model, is_critic=True)
    weights = Path(config.data.train_files).with_name("published.pt")
    trainer.llm_server_manager = SimpleNamespace(get_client=lambda: Sampler(weights))
    trainer.checkpoint_manager = SimpleNamespace(
        sleep_replicas=lambda: None, update_weights=lambda step: torch.save((actor.network, step), weights)
    )
    trainer.reward_loop_manager = SimpleNamespace(reward_loop_worker_handles=[])
    trainer._load_checkpoint()
