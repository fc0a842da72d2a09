# Each seat is also credited with what the team would have lost without it.
env: TeamSearch-v0
env_options: {difficulty: easy}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  marginal:
    steps: 30
    learning_rate: 1e-4
    group_size: 4
