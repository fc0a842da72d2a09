transfer:
  do: ["move {amount} from {source} to {target}", "transfer {amount} out of {source} and into {target}"]
  say: ["I'd like {amount} taken out of {source} and put into {target}."]
  aim: move some money between my {nouns}
  facts:
    "which {nouns} the money goes from and to": "The money should go from {source} to {target}."
    how much to move: "The amount to move is {amount}."
empty:
  do: ["move everything in {source} to {target}", "transfer everything that's left in {source} to {target}"]
  say: ["I hardly use {source}. Please move its entire balance to {target}."]
  aim: empty one of my {nouns}
  facts:
    "which {noun} to empty": "The one to empty is {source}."
    where the money should go: "Put the whole balance into {target}."
top_up:
  do: ["bring the balance of {target} up to exactly {goal}, using money from {source}"]
  say: ["I want {target} to end up with exactly {goal}. Take whatever is missing from {source}."]
  aim: top up one of my {nouns}
  facts:
    "which {noun} to top up, and to what balance": "I want {target} to end up with exactly {goal}."
    where the money should come from: "Take the difference from {source}."
send:
  do: ["send {amount} from {source} to {target}"]
  say: ["I owe a friend some money. Please transfer {amount} from {source} to {target}."]
  aim: send a friend some money
  facts:
    who the money is for: "It goes to {target}."
    "how much to send, and from which {noun}": "Send {amount}, from {source}."
freeze:
  do: ["freeze {it}"]
  say: ["I'm worried that someone else has been using {it}. Please freeze it."]
  aim: freeze {one}
  facts: {"which {noun} to freeze": "Please freeze {it}."}
unfreeze:
  do: ["unfreeze {it}"]
  say: ["It was a false alarm, so please unfreeze {it}."]
  aim: unfreeze {one}
  facts: {"which {noun} to unfreeze": "Please unfreeze {it}."}
freeze_all:
  do: ["freeze all of my {nouns}"]
  say: ["My phone was stolen, so please freeze every {noun} I have with you."]
  aim: protect my {nouns}
  facts: {"which {nouns} to freeze": "Please freeze all of my {nouns}."}
ask_balance:
  say: ["What's the balance of {it}?", "How much do I have left in {it}?"]
  aim: check a balance
  facts: {"which {noun} you are asking about": "I want the balance of {it}."}
ask_total:
  say: ["How much do I have across all of my {nouns}?", "What do the balances of all my {nouns} add up to?"]
  aim: check how much money I have with you
  facts: {"which {nouns} to add up": "I want the total across all of my {nouns}."}
ask_sent:
  say: ["How much in total has been transferred out of {it} since {since}?"]
  aim: check my recent transfers
  facts: {"which {noun} and dates you mean": "I want the total transferred out of {it} since {since}."}
