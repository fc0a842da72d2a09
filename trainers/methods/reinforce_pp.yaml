# REINFORCE++: whitened returns by token, with the KL in the reward.
env: FrozenLake-v0
env_options: {difficulty: easy, max_turns: 8}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 6
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  reinforce_pp:
    steps: 30
    tasks: 64
    learning_rate: 1e-4
    loss: {kl: {use: reward, weight: 0.01}}
