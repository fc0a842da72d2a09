env: ToolWorld-v0
env_options:
  world: runs/quickstart/world
  max_turns: 4
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 48
stages:
  imitation: {steps: 10, tasks: 8, learning_rate: 1e-3}
  grpo: {steps: 12, tasks: 6, group_size: 8, learning_rate: 2e-4}
