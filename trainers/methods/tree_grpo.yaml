# Tree-GRPO: two trees a task, each forked twice at random turns.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  tree_grpo:
    steps: 30
    learning_rate: 1e-4
    rollout: {branches: 2, rounds: 1}
