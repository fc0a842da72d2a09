# GiGPO on ALFWorld, at the settings of Feng et al. (2025), arXiv:2505.10978. It has not run on a GPU.
# docs/household.md says how to fetch the games.
#
# Deviations from the published run:
# - The prompt is our own, with the same parts: the task, two past turns and the admissible actions.
# - An action is invalid if the game refuses it. There, a reply is invalid if it lacks its tags.
# - Rows whose advantages are all 0 are left out, so they are in neither the token mean nor the KL loss.
# - The prompt and the reply share one limit of 2,560 tokens, and an episode that exceeds it is left out.
# - The games run on this package's engine, and 128 of valid_seen are held out.
# - verl is 0.9.1, not the authors' fork. Weight decay and the clips are verl's defaults.
trainer: verl
trainer_options:
  trainer: {nnodes: 1, n_gpus_per_node: 2}
  actor_rollout_ref:
    actor: {ppo_mini_batch_size: 256}
    rollout: {max_model_len: 2560}
env: ALFWorld-v0
env_options: {games: alfworld, max_turns: 50}
model: Qwen/Qwen2.5-1.5B-Instruct
lora: null
bf16: true
gradient_checkpointing: true
max_tokens: 512
micro_batch_tokens: 16384
checkpoint_every: 5
prompt:
  history: 2
  template: |-
    {% if turn > 1 %}How the game began:
    {{ task }}

    Your latest moves:
    {% for past in history %}Turn {{ past.turn }}. You saw: {{ past.observation }}
    You did: {{ past.action }}
    {% endfor %}
    {% endif %}Turn {{ turn }}. You see: {{ observation }}
    Commands that work now: {{ choices | join(" | ") }}

    Work out what to do between <think> and </think>. Then put one command between <action> and </action>.
evaluation: {every: 5, tasks: 128, temperature: 0.4, split: valid_seen}
stages:
  gigpo:
    steps: 150
    tasks: 16
    group_size: 8
    learning_rate: 1e-6
    weight_decay: 0.01
    reward_scale: 10
    invalid_penalty: 0.1
    advantage: {gamma: 0.95, omega: 1.0, std: true}
    loss: {kl: {weight: 0.01, form: k3}}
