env: Echo-v0
model: model
lora: null
max_tokens: 3
stages:
  grpo:
    steps: 2
    tasks: 1
    group_size: 2
    learning_rate: 1e-3
    rewards: {limit: {of: tokens, at_most: 1}}
