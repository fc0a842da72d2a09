"""A vLLM server as a model: token ids in and out. It needs a tokenizer, and no torch."""
