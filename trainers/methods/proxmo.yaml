# ProxMO: turns are compared with all others, by how alike their observations are.
env: Household-v0
env_options: {difficulty: easy, max_turns: 20}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  proxmo: {steps: 30, learning_rate: 1e-4}
