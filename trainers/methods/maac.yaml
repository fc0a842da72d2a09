# Actor-critic with one critic that sees every seat. `kind: separate` gives each seat its own.
env: TeamSearch-v0
env_options: {difficulty: easy}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  maac:
    steps: 30
    tasks: 64
    learning_rate: 1e-4
    critic: {kind: central}
