"""Models: one protocol, over transformers in process, vLLM and any OpenAI-compatible server."""

from gym_agents.models.naming import load_model
from gym_agents.models.protocol import Completion, Message, Model, Request, Sampling

__all__ = ["Completion", "Message", "Model", "Request", "Sampling", "load_model"]
