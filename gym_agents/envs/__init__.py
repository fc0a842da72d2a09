"""The built-in environments, a folder a family. None is imported until it is made."""

BUILT_IN = {
    "SynthWorld-v0": "gym_agents.envs.toolworld.generated:SynthWorld",
    "ToolWorld-v0": "gym_agents.envs.toolworld.stored:ToolWorld",
}
