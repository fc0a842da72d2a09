# ACT: the policy learns to tell the oracle's move from its own, and then to play.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  act:
    steps: 30
    learning_rate: 1e-4
    group_size: 4
  grpo: {steps: 30, learning_rate: 1e-4}
