"""Models: one protocol, with transformers in process and any OpenAI-compatible server behind it."""

from gym_agents.models.protocol import Completion, Message, Model, Request, Sampling

__all__ = ["Completion", "Message", "Model", "Request", "Sampling"]
