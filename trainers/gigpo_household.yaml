# A small model learns household tasks: the commands from the oracle, and then the search from GiGPO.
env: Household-v0
env_options: {difficulty: easy, max_turns: 20}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
stages:
  imitation: {steps: 40, tasks: 8, learning_rate: 1e-3, schedule: linear}
  gigpo: {steps: 24, tasks: 8, group_size: 8, learning_rate: 1.5e-4, updates: 2, invalid_penalty: 0.01}
