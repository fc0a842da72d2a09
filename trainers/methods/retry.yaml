# Failed attempts are played again from their first invalid move, or else from a random one.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  retry:
    steps: 30
    learning_rate: 1e-4
    rollout: {turn: first_invalid, attempts: 2}
