env: ToolWorld-v0
env_options:
  world: runs/quickstart/world
  max_turns: 3
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 36
micro_batch_tokens: 1280
stages:
  imitation: {steps: 16, tasks: 4, learning_rate: 1e-3}
  grpo: {steps: 14, tasks: 6, group_size: 8, learning_rate: 3e-4}
