# LOOP: RLOO's advantage in a clipped loss, with two passes over each batch.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  loop:
    steps: 30
    learning_rate: 1e-4
    group_size: 6
    updates: 4
