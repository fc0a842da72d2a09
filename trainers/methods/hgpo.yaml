# HGPO: turns are compared at each depth of shared history, up to what the prompt shows.
env: Household-v0
env_options: {difficulty: easy, max_turns: 20}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
prompt: {history: 2, choices: true}
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  hgpo:
    steps: 30
    learning_rate: 1e-4
    advantage: {history: 2}
