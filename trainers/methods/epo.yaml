# EPO: an entropy bonus, and a corridor around each turn's usual entropy.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  epo:
    steps: 30
    learning_rate: 1e-4
    loss: {corridor: {steps: 30}}
