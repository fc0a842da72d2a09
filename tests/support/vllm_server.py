"""A loopback server that speaks vLLM's protocol, samples from a real model, and really loads adapters."""

import copy
import json
import math
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file

_CACHED_PROMPTS = 256


class Refusal(Exception):
    def __init__(self, status, message, param=None):
        kind = {400: "BadRequestError", 404: "NotFoundError", 500: "InternalServerError"}[status]
        self.reply = status, {"error": {"message": message, "type": kind, "param": param, "code": status}}


@contextmanager
def serve_vllm(folder, name=None, **flags):
    """Serve a saved model, by default under its folder's name. Yields the base URL and the requests seen.

    The flags are those of `Engine`. Nothing here touches torch's global random state.
    """
    engine = Engine(folder, name or str(folder), **flags)
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            seen.append({"path": self.path, "body": body})
            status, reply = engine.answer(self.path, body)
            payload = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", seen
        finally:
            server.shutdown()


def with_adapter(network, folder, max_rank=math.inf):
    """Give a copy of the network with a PEFT LoRA folder added to its weights, without asking peft."""
    config = json.loads(Path(folder, "adapter_config.json").read_text())
    if config["r"] > max_rank:
        raise ValueError(f"LoRA rank {config['r']} is greater than max_lora_rank {max_rank}.")
    tensors, adapted = load_file(Path(folder, "adapter_model.safetensors")), copy.deepcopy(network)
    for key, down in tensors.items():
        layer, is_down, _ = key.removeprefix("base_model.model.").partition(".lora_A.")
        if is_down:
            change = tensors[key.replace("lora_A", "lora_B")].float() @ down.float()
            adapted.get_submodule(layer).weight.data += config["lora_alpha"] / config["r"] * change
    return adapted


def draw(logits, temperature, generator, logprobs_mode, allowed=None):
    """Sample a token, and give it with the scores that a server in this mode reports."""
    processed = logits / (temperature or 1)
    if allowed is not None:
        processed = processed.masked_fill(~allowed, -math.inf)
    chosen = (
        torch.multinomial(processed.softmax(-1), 1, generator=generator)
        if temperature
        else processed.argmax()
    )
    scores = processed if logprobs_mode.startswith("processed") else logits
    return int(chosen), scores.log_softmax(-1) if logprobs_mode.endswith("logprobs") else scores


class Engine:
    """The flags have the names and defaults of `vllm serve`, but that adapters may be loaded."""

    def __init__(
        self,
        folder,
        name,
        *,
        logprobs_mode="raw_logprobs",
        max_model_len=None,
        max_lora_rank=16,
        allow_lora_updating=True,
    ):
        self.network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.name, self.logprobs_mode, self.max_lora_rank = name, logprobs_mode, max_lora_rank
        self.max_model_len = max_model_len or self.network.config.max_position_embeddings
        self.served = {name: (str(folder), self.network)}
        self.routes = {"/v1/models": self.list_models, "/v1/completions": self.complete}
        if allow_lora_updating:
            self.routes |= {"/v1/load_lora_adapter": self.load, "/v1/unload_lora_adapter": self.unload}
        self.prefix_cache, self.lock = {}, threading.Lock()

    def answer(self, path, body):
        if path not in self.routes:
            return 404, {"detail": "Not Found"}
        try:
            with self.lock, torch.no_grad():
                return 200, self.routes[path](body)
        except Refusal as refusal:
            return refusal.reply

    def list_models(self, _):
        cards = [
            {"id": name, "root": root, "parent": None if name == self.name else self.name}
            for name, (root, _) in self.served.items()
        ]
        return {"object": "list", "data": cards}

    def load(self, body):
        name, path = body["lora_name"], body["lora_path"]
        if name in self.served and not body.get("load_inplace"):
            raise Refusal(400, f"The lora adapter '{name}' has already been loaded.")
        try:
            self.served[name] = path, with_adapter(self.network, path, self.max_lora_rank)
        except FileNotFoundError:
            raise Refusal(404, f"Loading lora {name} failed: No adapter found for {path}") from None
        except (ValueError, RuntimeError, AttributeError) as error:
            raise Refusal(500, str(error)) from None
        return f"Success: LoRA adapter '{name}' added successfully."

    def unload(self, body):
        if self.served.pop(body["lora_name"], None) is None:
            raise Refusal(404, f"The lora adapter '{body['lora_name']}' cannot be found.")
        return f"Success: LoRA adapter '{body['lora_name']}' removed successfully."

    def complete(self, body):
        if body["model"] not in self.served:
            raise Refusal(404, f"The model `{body['model']}` does not exist.", "model")
        prompt = self._prompt(body)
        most = min(body.get("max_tokens", 16), self.max_model_len - len(prompt))
        if most < 1:
            raise Refusal(400, f"max_tokens must be at least 1, got {most}.", "max_tokens")
        ids, scores, has_stopped = self._sample(body, prompt, most)
        choice = {
            "index": 0,
            "text": self.tokenizer.decode(ids, skip_special_tokens=True),
            "logprobs": None if body.get("logprobs") is None else self._logprobs(body, ids, scores),
            "finish_reason": "stop" if has_stopped else "length",
            "token_ids": ids if body.get("return_token_ids") else None,
            "prompt_token_ids": prompt if body.get("return_token_ids") else None,
        }
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(ids)}
        return {"object": "text_completion", "model": body["model"], "choices": [choice], "usage": usage}

    def _prompt(self, body):
        prompt = body["prompt"]
        if isinstance(prompt, str):
            prompt = self.tokenizer.encode(prompt, add_special_tokens=body.get("add_special_tokens", True))
        if len(prompt) > self.max_model_len:
            raise Refusal(
                400, f"This model's maximum context length is {self.max_model_len}.", "input_tokens"
            )
        if max(prompt) >= self.network.config.vocab_size:
            raise Refusal(400, f"Token id {max(prompt)} is out of vocabulary")
        return prompt

    def _sample(self, body, prompt, most):
        network, end = self.served[body["model"]][1], self.tokenizer.eos_token_id
        generator = torch.Generator().manual_seed(body.get("seed") or 0)
        choices = (body.get("structured_outputs") or {}).get("choice", [])
        spellings = [[*self.tokenizer.encode(choice, add_special_tokens=False), end] for choice in choices]
        cache, ids, scores = self._prefill(body["model"], prompt[:-1]), [], []
        while len(ids) < most:
            output = network(torch.tensor([(ids or prompt)[-1:]]), cache=cache)
            cache, logits, allowed = output.cache, output.logits[0, -1], None
            if spellings:
                allowed = torch.zeros_like(logits, dtype=torch.bool)
                allowed[[each[len(ids)] for each in spellings if each[: len(ids)] == ids]] = True
            token, row = draw(logits, body.get("temperature", 1), generator, self.logprobs_mode, allowed)
            ids.append(token)
            scores.append(row)
            if token == end or token in body.get("stop_token_ids", ()):
                return ids, scores, True
        return ids, scores, False

    def _prefill(self, name, prefix):
        """As in vLLM, keys are cached by the adapter's name and path, and outlive a change of its weights."""
        path, network = self.served[name]
        key = name, path, tuple(prefix)
        if prefix and key not in self.prefix_cache:
            if len(self.prefix_cache) == _CACHED_PROMPTS:
                del self.prefix_cache[next(iter(self.prefix_cache))]
            self.prefix_cache[key] = network(torch.tensor([prefix]), logits_to_keep=1).cache
        return copy.deepcopy(self.prefix_cache.get(key))

    def _logprobs(self, body, ids, scores):
        def spelt(token):
            return (
                f"token_id:{token}"
                if body.get("return_tokens_as_token_ids")
                else self.tokenizer.decode(token)
            )

        steps = list(zip(ids, scores, strict=True))
        return {
            "tokens": list(map(spelt, ids)),
            "token_logprobs": [float(row[token]) for token, row in steps],
            "top_logprobs": [
                {
                    spelt(each): float(row[each])
                    for each in [token, *row.topk(body["logprobs"]).indices.tolist()]
                }
                for token, row in steps
            ],
        }
