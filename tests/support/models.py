"""A tiny model and tokenizer, made on the spot."""

import tokenizers
import torch
import transformers

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def tiny_tokenizer(template=CHATML):
    """Bytes, plus a few merges, so that one text has several spellings."""
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    merges = [("a", "b"), ("ab", "c"), ("u", "s"), ("e", "r"), ("us", "er")]
    pieces = ["<|pad|>", "<|im_start|>", "<|im_end|>", *alphabet, *(a + b for a, b in merges)]
    inner = tokenizers.Tokenizer(tokenizers.models.BPE({piece: i for i, piece in enumerate(pieces)}, merges))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = tokenizers.decoders.ByteLevel()
    inner.add_special_tokens(pieces[:3])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<|im_end|>", pad_token="<|pad|>", chat_template=template
    )


def tiny_network(family="llama", **overrides):
    settings = {
        "vocab_size": 264,
        "hidden_size": 48,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 12,
        "max_position_embeddings": 4096,
        "initializer_range": 0.1,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    if family == "gpt2":
        del settings["num_key_value_heads"], settings["head_dim"]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **settings | overrides)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def save_tiny_model(folder, **overrides):
    tiny_network(**overrides).save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return folder


def plain_logprobs(network, ids, temperature=1.0):
    """Each token's log-probability from one ordinary forward pass. The first token has none."""
    logits = network(input_ids=torch.tensor([ids])).logits[0, :-1]
    return (logits / temperature).log_softmax(-1)[range(len(ids) - 1), ids[1:]]
