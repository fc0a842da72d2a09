# GiGPO on the shop, at the WebShop settings of Feng et al. (2025), arXiv:2505.10978. It has not run on a GPU.
#
# Deviations from the published run:
# - The 1,000 products and their goals are generated, and the pages and search are ours, so scores are not
#   WebShop scores. docs/shop.md says how to load WebShop's files.
# - The prompt is our own, with the same parts: the task, two past turns and the available actions.
# - An action is invalid if the shop refuses it. There, a reply is invalid if it lacks its tags.
# - Rows whose advantages are all 0 are left out, so they are in neither the token mean nor the KL loss.
# - The prompt and the reply share one limit of 4,608 tokens, and an episode that exceeds it is left out.
# - verl is 0.9.1, not the authors' fork. Weight decay and the clips are verl's defaults.
trainer: verl
trainer_options:
  trainer: {nnodes: 1, n_gpus_per_node: 2}
  actor_rollout_ref:
    actor: {ppo_mini_batch_size: 64}
    rollout: {max_model_len: 4608}
env: WebShop-v0
env_options: {reward: success, catalog_size: 1000, max_turns: 15}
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
    {% if turn > 1 %}How the visit began:
    {{ task }}

    Your latest moves:
    {% for past in history %}Turn {{ past.turn }}. The page was: {{ past.observation }}
    You did: {{ past.action }}
    {% endfor %}
    {% endif %}Turn {{ turn }}. The page is: {{ observation }}
    {% if choices %}Actions that work here: {{ choices | join(" | ") }}
    {% endif %}
    Work out what to do between <think> and </think>. Then put one action between <action> and </action>.
evaluation: {every: 5, tasks: 128, temperature: 0.4}
stages:
  gigpo:
    steps: 150
    tasks: 16
    group_size: 8
    learning_rate: 1e-6
    weight_decay: 0.01
    reward_scale: 10
    invalid_penalty: 0.1
    advantage: {gamma: 0.95, omega: 1.0, std: false}
    loss: {kl: {weight: 0.01, form: k3}}
