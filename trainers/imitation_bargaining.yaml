# Teaches a small model the moves of both seats, from games between two oracles.
env: Bargaining-v0
env_options: {max_turns: 6}
model: HuggingFaceTB/SmolLM2-135M-Instruct
stages:
  imitation: {steps: 24, tasks: 4, learning_rate: 2.0e-3}
