cancel:
  do: ["cancel {it}"]
  say: ["I've changed my mind about {it}. Please cancel it.", "I don't need {it} anymore, so please cancel it."]
  aim: cancel {one}
  facts: {"which {noun} to cancel": "The one to cancel is {it}."}
cancel_placed:
  do: ['cancel all of my {nouns} that still have the status "placed"']
  say: ['My plans have changed. Please cancel every {noun} of mine that is still marked "placed".']
  aim: cancel some {nouns}
  facts: {"which {nouns} to cancel": 'Cancel all the {nouns} that still have the status "placed".'}
quantity:
  do: ["change the quantity of the {name} on {it} to {quantity}"]
  say: ["I got the quantity of the {name} wrong in {it}. It should be {quantity}."]
  aim: change a quantity in {one}
  facts:
    "which {noun} and {item} the quantity is for": "The wrong quantity is on the {name} in {it}."
    what the new quantity is: "The new quantity is {quantity}."
remove:
  do: ["take the {name} off {it}", "remove the {name} from {it}"]
  say: ["I no longer want the {name} in {it}. Please remove it and keep the rest."]
  aim: take something off {one}
  facts: {"what to remove, and from which {noun}": "Take the {name} off {it}."}
add:
  do: ["add the {name} to {it}, with a quantity of {quantity}"]
  say: ["I forgot the {name} in {it}. Could you add {quantity} of those?"]
  aim: add something to {one}
  facts:
    "what to add, and to which {noun}": "I want to add the {name} to {it}."
    how many to add: "Add {quantity} of those."
ask_total:
  say: ["What was the total for {it}?", "How much did {it} come to?"]
  aim: check the total of {one}
  facts: {"which {noun} you are asking about": "I need the total for {it}."}
ask_spent:
  say: ["What do my delivered {nouns} come to in total?", "How much have I spent altogether on {nouns} that were delivered?"]
  aim: work out what I've spent
  facts: {"which {nouns} to add up": "I want the total of my delivered {nouns}."}
ask_dearest:
  say: ["What's the name of the most expensive {item} that I could get for under {limit}?"]
  aim: see what I can afford
  facts: {what your budget is: "I want the name of the most expensive {item} under {limit}."}
