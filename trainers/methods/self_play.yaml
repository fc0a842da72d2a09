# Self-play: half of the games are against a pool of past checkpoints.
env: Bargaining-v0
env_options: {max_turns: 6}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  grpo:
    steps: 30
    learning_rate: 1e-4
    self_play: {every: 5, size: 4, current: 0.5}
