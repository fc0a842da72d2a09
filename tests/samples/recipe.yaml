env: Echo-v0
model: model
lora: null
stages:
  imitation: {steps: 2, tasks: 1, learning_rate: 1e-3}
