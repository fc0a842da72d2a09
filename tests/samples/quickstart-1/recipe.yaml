format: 1
trainer: local
trainer_options: {}
env: ToolWorld-v0
env_options:
  world: /SAMPLES/quickstart-1/world
  max_turns: 3
mix: []
seats: {}
model: model
seed: 0
lora:
  rank: 1
  alpha: null
  target_modules: all-linear
max_tokens: 2
prompt:
  system: Be brief.
  template: null
  history: null
  choices: false
  context: null
  help: null
template_options: {}
stages:
  imitation:
    steps: 1
    tasks: 1
    learning_rate: 0.001
    schedule: constant
    max_grad_norm: 1.0
    weight_decay: 0.0
    updates: 1
    epochs: 1
    env: ''
    env_options: {}
    mix: []
    seats: null
    horizon: null
    method: imitation
    run: null
    keep: null
  grpo:
    steps: 1
    tasks: 1
    learning_rate: 0.0003
    schedule: constant
    max_grad_norm: 1.0
    weight_decay: 0.0
    updates: 1
    epochs: 1
    env: ''
    env_options: {}
    mix: []
    seats: null
    horizon: null
    group_size: 2
    temperature: 1.0
    curriculum: null
    lessons: null
    hints: null
    method: grpo
    advantage:
      name: grpo
      std: true
      weighting: trajectory
      singleton: zero
    rollout:
      name: group
    trials: null
    loss:
      clip_low: 0.2
      clip_high: 0.2
      dual_clip: 3.0
      ratio: token
      sequence: row
      aggregation: token-mean
      length: null
      tis: null
      kl: null
      entropy: 0.0
      corridor: null
    critic: null
    rewards: {}
    reward_scale: 1.0
    invalid_penalty: 0.0
    overflow: skip
    filter: null
    replay: null
    self_play: null
    mutual_information: null
    shuffle_rewards: false
evaluation: null
sampler: null
device: auto
bf16: false
gradient_checkpointing: false
micro_batch_tokens: 1280
prefix_tree: true
concurrency: 128
checkpoint_every: 1
