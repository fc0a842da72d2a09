"""The built-in environments, a folder a family. None is imported until it is made."""

BUILT_IN = {
    "SynthWorld-v0": "gym_agents.envs.toolworld.generated:SynthWorld",
    "Tau2Retail-v0": "gym_agents.envs.toolworld.tau2.env:Tau2Retail",
    "ToolDialogue-Agent-v0": "gym_agents.envs.toolworld.dialogue.agent_seat:DialogueAgent",
    "ToolDialogue-v0": "gym_agents.envs.toolworld.dialogue.game:ToolDialogue",
    "ToolWorld-v0": "gym_agents.envs.toolworld.stored:ToolWorld",
}
