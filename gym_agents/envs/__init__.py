"""The built-in environments, a folder a family. None is imported until it is made."""

BUILT_IN = {
    "ALFWorld-v0": "gym_agents.envs.household.alfworld:ALFWorld",
    "FrozenLake-v0": "gym_agents.envs.puzzles.frozen_lake.env:FrozenLake",
    "GEM-v0": "gym_agents.envs.bridges.gem:GemBridge",
    "Household-v0": "gym_agents.envs.household.generated:Household",
    "Minesweeper-v0": "gym_agents.envs.puzzles.minesweeper.env:Minesweeper",
    "SQL-v0": "gym_agents.envs.sql.env:SQL",
    "ScienceWorld-v0": "gym_agents.envs.bridges.science_world:ScienceWorld",
    "SearchQA-v0": "gym_agents.envs.search.env:SearchQA",
    "Sokoban-v0": "gym_agents.envs.puzzles.sokoban.env:Sokoban",
    "TextArena-v0": "gym_agents.envs.bridges.text_arena:TextArenaBridge",
    "SynthWorld-v0": "gym_agents.envs.toolworld.generated:SynthWorld",
    "Tau2Retail-v0": "gym_agents.envs.toolworld.tau2.env:Tau2Retail",
    "ToolDialogue-Agent-v0": "gym_agents.envs.toolworld.dialogue.agent_seat:DialogueAgent",
    "ToolDialogue-v0": "gym_agents.envs.toolworld.dialogue.game:ToolDialogue",
    "ToolWorld-v0": "gym_agents.envs.toolworld.stored:ToolWorld",
}
