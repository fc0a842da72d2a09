"""Runs `train` in verl's venv for each case of a JSON file, and writes what happened beside it.

With `--ray`, the queue and the agent-loop workers are on the Ray that is running. Without, the queue is a
dictionary and the worker is in this process.
"""

import asyncio
import json
import sys
import traceback
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import ray
import stand_ins
import torch
import transfer_queue as tq
from tensordict import NonTensorStack, TensorDict
from verl.trainer.ppo.v1 import AgentLoopWorkerTQ

import gym_agents
from gym_agents.trainers.verl import hooks, launch


def keep_the_queue_in_memory():
    rows, tagged = defaultdict(dict), defaultdict(dict)

    def put(keys, partition_id, fields=None, tags=None):
        for name, column in () if fields is None else fields.items():
            for key, value in zip(
                keys, column.unbind() if torch.is_tensor(column) else column.tolist(), strict=True
            ):
                rows[key][name] = value
        for key, tag in zip(keys, tags or (), strict=False):
            tagged[key] |= tag
        return tq.KVBatchMeta(keys=keys, tags=[tagged[key] for key in keys], partition_id=partition_id)

    def get(keys, partition_id, select_fields=None):
        names = [name for name in select_fields or rows[keys[0]] if all(name in rows[key] for key in keys)]
        columns = {name: [rows[key][name] for key in keys] for name in names}
        return TensorDict(
            {
                name: stand_ins.nested(each)
                if torch.is_tensor(each[0]) and each[0].ndim
                else NonTensorStack(*each)
                for name, each in columns.items()
            },
            batch_size=len(keys),
        )

    def clear(keys, partition_id):
        for key in keys:
            rows.pop(key, None), tagged.pop(key)

    async def put_soon(**arguments):
        put(**arguments)

    tq.kv_batch_put, tq.kv_batch_get, tq.kv_clear, tq.async_kv_batch_put = put, get, clear, put_soon
    tq.async_kv_put = lambda key, partition_id, tag: put_soon(
        keys=[key], partition_id=partition_id, tags=[tag]
    )
    tq.kv_list, tq.init, ray.get = lambda: {"train": dict(tagged)}, lambda: None, lambda futures: futures

    def fit(trainer):
        rows.clear(), tagged.clear()
        trainer.init()
        worker = AgentLoopWorkerTQ.__ray_actor_class__(trainer.config, trainer.get_llm_client())

        async def generate(batch):
            await worker.generate_sequences(batch)
            await asyncio.gather(*worker.background_tasks)

        with asyncio.Runner() as runner:
            trainer.fit(SimpleNamespace(generate_sequences=lambda batch: runner.run(generate(batch))))

    launch.fit = fit


def main(path, *flags):
    trainers, results = [], {}
    hooks.HookedTrainer._setup = lambda self: (trainers.append(self), stand_ins.set_up(self))
    if "--ray" in flags:
        # The stand-in workers take the place of one GPU.
        require_gpus = launch._require_gpus
        launch._require_gpus = lambda wanted: require_gpus(wanted - 1)
    else:
        keep_the_queue_in_memory()
    for name, case in json.loads(Path(path).read_text()).items():
        trainers.clear()
        try:
            gym_agents.train(
                case["recipe"], case["out"], overrides=case["overrides"], dry_run=case["dry_run"]
            )
            results[name] = {
                "error": None,
                "updates": trainers[0].actor_rollout_wg.updates if trainers else [],
            }
        except Exception as error:
            results[name] = {"error": f"{type(error).__name__}: {error}", "trace": traceback.format_exc()}
    Path(path).with_name("results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
