"""Agents turn what a seat sees into its reply."""

from gym_agents.agents.chat import ChatAgent
from gym_agents.agents.context.desk import Desk
from gym_agents.agents.context.page import Page
from gym_agents.agents.opponent import as_opponent
from gym_agents.agents.own.task import AsyncLiveTask, EpisodeOver, LiveTask
from gym_agents.agents.prompt import Prompt
from gym_agents.agents.protocol import Agent, Reply, View
from gym_agents.agents.scripted import NoopAgent, OracleAgent, RandomAgent, ScriptAgent

__all__ = [
    "Agent",
    "AsyncLiveTask",
    "ChatAgent",
    "Desk",
    "EpisodeOver",
    "LiveTask",
    "NoopAgent",
    "OracleAgent",
    "Page",
    "Prompt",
    "RandomAgent",
    "Reply",
    "ScriptAgent",
    "View",
    "as_opponent",
]
