# ScalingInter: the turn limit grows as training goes on.
env: Household-v0
env_options: {difficulty: easy, max_turns: 20}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  grpo:
    steps: 30
    learning_rate: 1e-4
    horizon: {turns: [10, 20, 30], every: 10}
