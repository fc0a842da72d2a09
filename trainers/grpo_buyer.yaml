# A small model learns to buy. Training and test tasks have different sellers.
env: Bargaining-Buyer-v0
env_options: {max_turns: 6}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 12
stages:
  imitation: {steps: 24, tasks: 8, learning_rate: 1e-3, schedule: linear}
  dr_grpo: {steps: 40, tasks: 16, group_size: 8, learning_rate: 1e-4, updates: 2}
