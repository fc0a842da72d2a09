# The buyer learns against scripts, and then the seller against that buyer.
env: Bargaining-v0
env_options: {max_turns: 6}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 16
stages:
  imitation: {steps: 10, learning_rate: 1e-3}
  buyer:
    steps: 30
    learning_rate: 1e-4
    method: grpo
    seats: {buyer_0: "train:buyer", seller_0: script}
  seller:
    steps: 30
    learning_rate: 1e-4
    method: grpo
    seats: {buyer_0: "frozen:buyer", seller_0: "train:seller"}
