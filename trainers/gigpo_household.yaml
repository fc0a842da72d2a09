# A small model learns household tasks: the commands from the oracle, and then from GiGPO.
env: Household-v0
env_options: {difficulty: easy, max_turns: 12}
model: HuggingFaceTB/SmolLM2-135M-Instruct
max_tokens: 14
micro_batch_tokens: 2048
stages:
  imitation: {steps: 128, tasks: 4, learning_rate: 1e-3, schedule: linear}
  gigpo:
    steps: 12
    tasks: 8
    group_size: 4
    # At 2.5e-4, success falls in the first steps.
    learning_rate: 7e-5
    updates: 4
    schedule: linear
    # With so few episodes, credit must stay near the move that earned it.
    advantage: {anchor: state, gamma: 0.7, omega: 3, std: false}
    # An update costs twice what playing does, so it takes only the groups whose returns differ most.
    filter: {top_fraction: 0.5}
    invalid_penalty: 0.2
    env_options: {progress: 0.8}
