# A larger model on one GPU, with all weights trained. These settings are a starting point, not tuned.
env: SynthWorld-v0
env_options: {size: small, difficulty: 1-4, max_turns: 8}
model: Qwen/Qwen2.5-1.5B-Instruct
lora: null
device: cuda
bf16: true
gradient_checkpointing: true
micro_batch_tokens: 8192
checkpoint_every: 10
stages:
  imitation: {steps: 20, tasks: 16, learning_rate: 1e-5}
  grpo: {steps: 150, tasks: 16, group_size: 8, learning_rate: 1e-6, updates: 2}
