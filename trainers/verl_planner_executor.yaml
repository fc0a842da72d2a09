# Two roles share one policy, and Dr. MAS normalises each role's returns apart. It has not run on a GPU.
# To train one role alone, add `seats: {planner: frozen}` or `seats: {planner: oracle}`.
trainer: verl
trainer_options:
  trainer: {nnodes: 1, n_gpus_per_node: 2}
  actor_rollout_ref:
    rollout: {max_model_len: 8192}
env: PlannerExecutor-v0
env_options: {env: FrozenLake-v0, difficulty: easy, max_turns: 8}
model: Qwen/Qwen2.5-1.5B-Instruct
bf16: true
gradient_checkpointing: true
max_tokens: 128
micro_batch_tokens: 16384
checkpoint_every: 5
evaluation: {every: 5, tasks: 128}
stages:
  dr_mas: {steps: 100, tasks: 16, group_size: 8, updates: 4, learning_rate: 1e-5, invalid_penalty: 0.1}
