# A small model on a CPU, with LoRA, on tiny worlds made from the seed.
env: SynthWorld-v0
env_options: {size: tiny, max_turns: 4}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 48
stages:
  imitation: {steps: 20, tasks: 4, learning_rate: 1e-3}
  grpo: {steps: 20, tasks: 6, group_size: 8, learning_rate: 2e-4}
