# ReBN: discounted returns, normalised over the batch. It needs no groups and no critic.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  rebn:
    steps: 30
    tasks: 64
    learning_rate: 1e-4
    advantage: {gamma: 0.9}
