# HAE: separate credit for switching, subgoals and actions. The model must follow the format unaided.
env: Household-v0
env_options: {difficulty: easy}
model: Qwen/Qwen2.5-1.5B-Instruct
max_tokens: 64
prompt:
  choices: true
  system: >-
    Work towards one subgoal at a time. Reply with <switch>KEEP</switch> or <switch>SWITCH</switch>, then
    <subgoal>what you are trying to do</subgoal>, then <action>the command</action>.
stages:
  hae:
    steps: 150
    tasks: 64
    learning_rate: 1e-5
    reward_scale: 10
    advantage: {keep_penalty: 0.3, rewrite_penalty: 0.3}
