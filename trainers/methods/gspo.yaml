# GSPO: one importance ratio for each turn, within very narrow bounds.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  gspo:
    steps: 30
    learning_rate: 1e-4
    updates: 4
    loss: {sequence: turn}
