"""A transformers model as a `Model`: it batches concurrent requests, and can score ids for a trainer."""

import asyncio
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from peft.tuners import lora

from gym_agents.core.episode import Tokens
from gym_agents.core.errors import InfrastructureError
from gym_agents.models.files import listed_ids
from gym_agents.models.hf.drafts import Drafter
from gym_agents.models.hf.loading import choose_device, load_network
from gym_agents.models.hf.merging import merge_for_sampling
from gym_agents.models.hf.sampler import Generation, PlainSampler, TreeSampler
from gym_agents.models.hf.scoring import Masked, Predictions, predict_padded, predict_tree, use_tree_attention
from gym_agents.models.protocol import DEFAULT_MAX_TOKENS, Completion, Request, refuse_choices, require_room
from gym_agents.models.template import ChatTemplate

_CPU_CACHE_BYTES = 1 << 30
_GPU_CACHE_SHARE = 0.25


class HFModel:
    """Owns a network. Weights must not change between a `generate` and the next `close` or `score`."""

    def __init__(
        self,
        network: Any,
        tokenizer: Any,
        *,
        bf16: bool = False,
        prefix_tree: bool = True,
        template_options: Mapping[str, Any] | None = None,
    ) -> None:
        self.network = network
        self.version = 0
        """How many training steps the weights have taken. Each reply records it."""
        self._base = network.get_base_model() if hasattr(network, "get_base_model") else network
        self.name = str(self._base.name_or_path)
        stop_ids = listed_ids(self._base.generation_config.eos_token_id)
        self.template = ChatTemplate(tokenizer, stop_ids, template_options=template_options)
        self.uses_tree = prefix_tree and use_tree_attention(self._base)
        self.context_length: int = getattr(
            self._base.config.get_text_config(), "max_position_embeddings", 1 << 20
        )
        self._bf16 = bf16
        for layer in network.modules():
            if bf16 and isinstance(layer, lora.LoraLayer):
                # Autocast would only undo peft's cast of each input to the adapter's float32.
                layer.cast_input_dtype_enabled = False
        self._drafter = Drafter()
        self._sampler: TreeSampler | PlainSampler | None = None
        self._unmerge: Callable[[], None] = lambda: None
        self._arrivals: list[Generation] = []
        self._replies: dict[Generation, asyncio.Future[None]] = {}
        self._engine: asyncio.Task[None] | None = None
        self._closing = False

    @classmethod
    def load(
        cls, name: str, device: str = "auto", *, template_options: Mapping[str, Any] | None = None
    ) -> "HFModel":
        """Load a model for inference: in bf16 on a GPU that has it, otherwise in float32."""
        chosen = choose_device(device)
        bf16 = chosen.type == "cuda" and torch.cuda.is_bf16_supported()
        network, tokenizer = load_network(name, chosen, torch.bfloat16 if bf16 else torch.float32)
        model = cls(network, tokenizer, bf16=bf16, template_options=template_options)
        model.name = name
        return model

    @property
    def settings(self) -> dict[str, Any]:
        options = {"template_options": self.template.options} if self.template.options else {}
        return {"model": self.name, "version": self.version, **options}

    async def generate(self, request: Request) -> Completion:
        refuse_choices(request, "hf:")
        added, new_context = self.template.prompt(request)
        prompt = added if new_context else [*request.context_ids, *added]
        require_room(len(prompt) + 1, self.context_length)
        sampling = request.sampling
        generation = Generation(
            prompt,
            max_tokens=min(sampling.max_tokens or DEFAULT_MAX_TOKENS, self.context_length - len(prompt)),
            stop_ids=self.template.stop_ids,
            rng=random.Random(request.seed),
            temperature=1.0 if sampling.temperature is None else sampling.temperature,
            top_p=sampling.top_p or 1.0,
        )
        await self.sample(generation)
        ids = generation.ids
        tokens = Tokens(tuple(added), tuple(ids), tuple(generation.logprobs), self.version)
        is_cut = ids[-1] not in generation.stop_ids
        extras = {"prompt_tokens": len(prompt), "completion_tokens": len(ids), "cut": is_cut}
        return Completion(self.template.decode(ids), tokens, new_context, extras)

    async def sample(self, generation: Generation) -> None:
        """Fill in a generation, in one batch with all others in flight."""
        reply = self._replies[generation] = asyncio.get_running_loop().create_future()
        self._arrivals.append(generation)
        if self._engine is None or self._engine.done():
            self._engine = asyncio.create_task(self._run_engine())
        await reply

    def score(self, rows: Sequence[Masked], temperature: float = 1.0) -> torch.Tensor:
        """Give the log-probabilities of the rows' masked tokens, row after row, with gradients."""
        return self.predict(rows).logprobs(temperature)

    def predict(self, rows: Sequence[Masked]) -> Predictions:
        self._stop_sampling()
        with self._precision():
            return (predict_tree if self.uses_tree else predict_padded)(self._base, rows)

    async def close(self) -> None:
        """Stop sampling, and forget the cache, which new weights would make wrong."""
        if self._engine is not None:
            self._closing = True
            await self._engine
            self._engine, self._closing = None, False
        self._fail_all(InfrastructureError("The model was closed."))

    async def _run_engine(self) -> None:
        while not self._closing:
            await self._let_requests_arrive()
            if not self._replies:
                return
            arrivals, self._arrivals = self._arrivals, []
            try:
                # Not in a thread: that would get its own heap, and hold gigabytes that training cannot reuse.
                finished = self._step(arrivals)
            except Exception as error:
                self._fail_all(InfrastructureError(f"Sampling failed: {type(error).__name__}: {error}"))
                continue
            for generation in finished:
                if not (reply := self._replies.pop(generation)).done():
                    reply.set_result(None)

    async def _let_requests_arrive(self) -> None:
        """Yield until episodes that can ask at once have asked, so that batches are full and repeatable."""
        quiet_rounds = 0
        while quiet_rounds < 8:
            count = len(self._arrivals)
            await asyncio.sleep(0)
            quiet_rounds = quiet_rounds + 1 if len(self._arrivals) == count else 0

    def _step(self, arrivals: list[Generation]) -> list[Generation]:
        if self._sampler is None:
            self.network.eval()
            self._unmerge = merge_for_sampling(self._base)
            self._sampler = (
                TreeSampler(self._base, self._cache_tokens(), self._drafter)
                if self.uses_tree
                else PlainSampler(self._base)
            )
        for generation in arrivals:
            self._sampler.add(generation)
        with torch.inference_mode(), self._precision():
            return self._sampler.step()

    def _fail_all(self, error: Exception) -> None:
        for reply in self._replies.values():
            if not reply.done():
                reply.set_exception(error)
        self._replies, self._arrivals = {}, []
        self._stop_sampling()

    def _stop_sampling(self) -> None:
        if self._sampler is not None:
            self._unmerge()
            self._sampler = None

    def _precision(self) -> torch.autocast:
        return torch.autocast(self._base.device.type, torch.bfloat16, enabled=self._bf16)

    def _cache_tokens(self) -> int:
        config, device = self._base.config.get_text_config(), self._base.device
        heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
        size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        token_bytes = 2 * config.num_hidden_layers * heads * size * (2 if self._bf16 else 4)
        budget: float = _CPU_CACHE_BYTES
        if device.type == "cuda":
            # What torch's allocator kept from the last update is free for this too.
            kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
            budget = _GPU_CACHE_SHARE * (torch.cuda.mem_get_info(device)[0] + kept)
        return int(min(max(budget // token_bytes, 1024), 1 << 20))
