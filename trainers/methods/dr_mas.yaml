# Dr. MAS: shared weights, with returns normalised for each role.
env: PlannerExecutor-v0
env_options: {env: FrozenLake-v0, difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 32
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  dr_mas:
    steps: 30
    learning_rate: 1e-4
    invalid_penalty: 0.1
