# Three tasks of one environment for each of another, with benchmarks along the way.
mix:
  - {env: FrozenLake-v0, weight: 3}
  - {env: Sokoban-v0}
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
evaluation: {every: 10, tasks: 50}
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  grpo: {steps: 30, learning_rate: 1e-4}
