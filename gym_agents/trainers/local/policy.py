"""Builds the trainable model that a recipe describes."""

from pathlib import Path

import peft
import torch

from gym_agents.core.errors import InputError, unknown_name
from gym_agents.models.hf.loading import choose_device, load_network, verify_model
from gym_agents.models.hf.model import HFModel
from gym_agents.trainers.recipe import Recipe


def verify_recipe(recipe: Recipe) -> None:
    """Refuse a device or a model that is not there, before any weights are fetched."""
    device = choose_device(recipe.device)
    if recipe.bf16 and device.type == "cuda" and not torch.cuda.is_bf16_supported():
        raise InputError("The recipe asks for bf16, which this GPU lacks.")
    verify_model(recipe.model)


def load_policy(recipe: Recipe, checkpoint: Path | None = None, beside: HFModel | None = None) -> HFModel:
    """Load the recipe's model, or a checkpoint of it. A LoRA checkpoint goes on training its own adapter.

    An adapter shares the frozen weights of the model that it stands `beside`.
    """
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.seed)
        policy = _load(recipe, checkpoint)
    if beside and recipe.lora:
        frozen = {name: each for name, each in beside.network.named_parameters() if not each.requires_grad}
        for name, weight in policy.network.named_parameters():
            if name in frozen and not weight.requires_grad:
                weight.data = frozen[name].data
    return policy


def _load(recipe: Recipe, checkpoint: Path | None) -> HFModel:
    # With bf16, whatever is trained stays in float32, since most updates are below bf16's precision.
    dtype = torch.bfloat16 if recipe.bf16 and recipe.lora else torch.float32
    name = str(checkpoint or recipe.model)
    network, tokenizer = load_network(name, choose_device(recipe.device), dtype, trainable=True)
    has_adapter = isinstance(network, peft.PeftModel)
    if has_adapter and not recipe.lora:
        network = network.merge_and_unload().requires_grad_(True)
    if recipe.gradient_checkpointing:
        network.activation_checkpointing_enable({"use_reentrant": False})
    if recipe.lora and not has_adapter:
        targets = recipe.lora.target_modules
        config = peft.LoraConfig(
            r=recipe.lora.rank,
            lora_alpha=recipe.lora.alpha_in_use,  # type: ignore[arg-type]
            target_modules=targets if isinstance(targets, str) else list(targets),
            task_type="CAUSAL_LM",
        )
        layers = [name for name, _ in network.named_modules()]
        for target in () if isinstance(targets, str) else targets:
            if not any(f".{name}".endswith(f".{target}") for name in layers):
                known = {name.rpartition(".")[2] for name in layers}
                raise InputError(f"lora.target_modules: {unknown_name('layer', target, known)}")
        try:
            network = peft.get_peft_model(network, config)
        except ValueError as error:
            raise InputError(f"lora.target_modules does not fit {recipe.model}: {error}") from None
    _disable_dropout(network)
    return HFModel(
        network.eval(),
        tokenizer,
        bf16=recipe.bf16,
        prefix_tree=recipe.prefix_tree,
        template_options=recipe.template_options,
    )


def _disable_dropout(network: torch.nn.Module) -> None:
    """With dropout, the trainer would not score the policy that sampled."""
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        for name in ("attention_dropout", "dropout"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, 0.0)
