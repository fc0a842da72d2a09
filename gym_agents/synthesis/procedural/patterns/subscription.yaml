switch:
  do: ["switch {it} to the {plan} plan", "move {it} over to the {plan} plan"]
  say: ["I think the {plan} plan would suit me better for {it}. Could you switch it?"]
  aim: change one of my plans
  facts:
    "which {noun} needs another plan": "The plan to change is on {it}."
    which plan you want: "I want the {plan} plan."
cheapest:
  do: ["move {it} to your cheapest plan"]
  say: ["I'm trying to save money, so please put {it} on the cheapest plan you have."]
  aim: pay less for {one}
  facts: {"which {noun} and plan you mean": "Move {it} to your cheapest plan."}
cancel:
  do: ["cancel {it}"]
  say: ["I'm not using {it} anymore. Please cancel it.", "I've decided to cancel {it}."]
  aim: cancel {one}
  facts: {"which {noun} to cancel": "The one to cancel is {it}."}
pause:
  do: ["pause {it}"]
  say: ["I won't need {it} for a while. Could you pause it?"]
  aim: pause {one}
  facts: {"which {noun} to pause": "The one to pause is {it}."}
resume:
  do: ["resume {it}"]
  say: ["I paused {it} a while ago, and I'd like to start it up again."]
  aim: resume {one}
  facts: {"which {noun} to resume": "The one to resume is {it}."}
pause_all:
  do: ["pause all of my active {nouns}"]
  say: ["I'll be abroad for a few months. Please pause every active {noun} that I have."]
  aim: take a break from my {nouns}
  facts: {"which {nouns} to pause": "Pause all of my active {nouns}."}
extra:
  do: ["add {extra} to {it}"]
  say: ["I'd like {extra} as an extra on {it}."]
  aim: add an extra to {one}
  facts:
    "which {noun} the extra is for": "The extra is for {it}."
    which extra you want: "The extra I want is {extra}."
ask_total:
  say: ["How much do my active {nouns} cost me per month altogether?", "What's my monthly total for all of my active {nouns}?"]
  aim: check what I pay each month
  facts: {"which {nouns} to add up": "I want the monthly total of my active {nouns}."}
