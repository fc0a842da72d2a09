# DuCA: pay for progress and pay for success are valued and normalised apart.
env: Household-v0
env_options: {difficulty: easy, max_turns: 20, progress: 0.5}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  duca: {steps: 30, tasks: 32, learning_rate: 1e-4}
