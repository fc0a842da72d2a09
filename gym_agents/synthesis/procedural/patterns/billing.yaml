pay:
  do: ["pay off what I owe on {it} with {source}", "use {source} to settle {it}"]
  say: ["I'd like to pay what's left on {it}. Please use {source}."]
  aim: pay {one}
  facts:
    "which {noun} you want to pay": "I want to pay all that's left on {it}."
    how you want to pay: "Please pay with {source}."
pay_part:
  do: ["pay {amount} toward {it} with {source}"]
  say: ["I can't cover all of {it} yet. Please take {amount} from {source} for now."]
  aim: pay part of {one}
  facts:
    "which {noun} the part payment is for": "The part payment is for {it}."
    "how much you want to pay, and how": "I'll pay {amount} with {source}."
pay_all:
  do: ["settle all of my unpaid {nouns} with {source}"]
  say: ["I'd like to be all paid up. Please use {source} for every unpaid {noun} I have."]
  aim: catch up on my {nouns}
  facts:
    "which {nouns} you want to pay": "I want to settle all of my unpaid {nouns}."
    how you want to pay: "Please pay with {source}."
postpone:
  do: ["move the due date of {it} to {day}"]
  say: ["Money is tight this month. Could I have until {day} to pay {it}?"]
  aim: get more time to pay {one}
  facts:
    "which {noun} you need more time for": "I need more time for {it}."
    what the new due date should be: "Please make it due on {day}."
ask_owed:
  say: ["How much do I still owe across all of my {nouns}?", "What's the total still owed on my {nouns}?"]
  aim: check what I owe
  facts: {"which {nouns} you are asking about": "I want the total still owed on all of my {nouns}."}
