# PPO with a critic on household tasks, on one node. It has not run on a GPU.
trainer: verl
trainer_options:
  trainer: {nnodes: 1, n_gpus_per_node: 2}
  actor_rollout_ref:
    rollout: {max_model_len: 8192}
env: Household-v0
env_options: {difficulty: easy}
model: Qwen/Qwen2.5-1.5B-Instruct
lora: null
bf16: true
gradient_checkpointing: true
max_tokens: 64
micro_batch_tokens: 16384
checkpoint_every: 5
prompt: {choices: true}
evaluation: {every: 5, tasks: 128}
stages:
  ppo:
    steps: 150
    tasks: 128
    updates: 4
    learning_rate: 1e-6
    invalid_penalty: 0.01
    critic: {learning_rate: 1e-5, warmup: 5}
