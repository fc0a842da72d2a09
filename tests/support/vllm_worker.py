"""A worker for the official vLLM server, whose wheel cannot run a model on a CPU.

This is imported only inside that server. Its HTTP layer, scheduler and grammars are real. In place of its
kernels, the worker follows a plain script: one transformers forward pass for each token, with no cache.
"""

import numpy as np
import torch
import transformers
from vllm.exceptions import LoRAAdapterNotFoundError
from vllm.v1.outputs import LogprobsLists, ModelRunnerOutput
from vllm.v1.worker.worker_base import CompilationTimes, WorkerBase

from tests.support.vllm_server import draw, with_adapter


class Worker(WorkerBase):
    def init_device(self):
        self.requests, self.adapters, self.due = {}, {}, []

    def load_model(self, **_):
        self.network = transformers.AutoModelForCausalLM.from_pretrained(self.model_config.model).eval()

    def get_supported_tasks(self):
        return ("generate",)

    def get_kv_cache_layer_configs(self):
        return {}

    def get_supported_kv_cache_layouts(self):
        return ["LBNHC"]

    def initialize_from_config(self, _):
        pass

    def compile_or_warm_up_model(self):
        return CompilationTimes(0, 0)

    def add_lora(self, request):
        try:
            adapted = with_adapter(self.network, request.lora_path, self.lora_config.max_lora_rank)
        except FileNotFoundError:
            raise LoRAAdapterNotFoundError(request.lora_name, request.lora_path) from None
        self.adapters[request.lora_int_id] = adapted
        return True

    def execute_model(self, scheduled):
        for name in scheduled.finished_req_ids:
            self.requests.pop(name, None)
        for new in scheduled.scheduled_new_reqs:
            network = self.adapters[new.lora_request.lora_int_id] if new.lora_request else self.network
            generator = torch.Generator().manual_seed(new.sampling_params.seed or 0)
            self.requests[new.req_id] = network, list(new.prompt_token_ids), new.sampling_params, generator
        self.due = list(scheduled.num_scheduled_tokens)
        return None if self.due else ModelRunnerOutput([])

    @torch.no_grad()
    def sample_tokens(self, grammars):
        masks = (
            dict(zip(grammars.structured_output_request_ids, grammars.grammar_bitmask, strict=True))
            if grammars
            else {}
        )
        ranked, scores = [], []
        for name in self.due:
            network, ids, sampling, generator = self.requests[name]
            logits, allowed = network(torch.tensor([ids])).logits[0, -1], None
            if name in masks:
                bits = np.unpackbits(masks[name].view(np.uint8), bitorder="little")
                allowed = torch.from_numpy(bits[: len(logits)]).bool()
            token, row = draw(
                logits, sampling.temperature, generator, self.model_config.logprobs_mode, allowed
            )
            ids.append(token)
            ranked.append([token, *row.topk(self.model_config.max_logprobs).indices.tolist()])
            scores.append(row[ranked[-1]].tolist())
        logprobs = LogprobsLists(np.array(ranked), np.array(scores), np.ones(len(ranked), dtype=int))
        return ModelRunnerOutput(self.due, [each[:1] for each in ranked], logprobs)
