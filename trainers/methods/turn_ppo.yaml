# PPO with a critic that values each turn.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  turn_ppo:
    steps: 30
    tasks: 64
    learning_rate: 1e-4
    updates: 2
    advantage: {gamma: 0.99}
    critic: {learning_rate: 3e-4}
