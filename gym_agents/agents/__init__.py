"""Agents turn what a seat sees into its reply."""

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.protocol import Agent, Aside, Reply, View
from gym_agents.agents.scripted import NoopAgent, OracleAgent, RandomAgent

__all__ = ["Agent", "Aside", "ChatAgent", "NoopAgent", "OracleAgent", "RandomAgent", "Reply", "View"]
