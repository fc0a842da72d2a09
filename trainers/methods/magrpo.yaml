# MAGRPO: a LoRA adapter for each seat, and a tree of joint actions.
env: TeamSearch-v0
env_options: {difficulty: easy}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  magrpo:
    steps: 30
    learning_rate: 1e-4
    seats: {scout_0: "train:first", scout_1: "train:second"}
    group_size: 4
    rollout: {name: joint_tree, depth: 2}
    advantage: {gamma: 0.9}
