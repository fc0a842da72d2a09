# RAGEN-2: keeps the groups that hold 90% of the spread, and watches for template collapse.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  grpo:
    steps: 30
    learning_rate: 1e-4
    filter: {top_p: 0.9}
    mutual_information: {every: 5, samples: 32}
