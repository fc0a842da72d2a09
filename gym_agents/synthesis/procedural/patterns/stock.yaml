receive:
  do: ["add {units} newly delivered units of {it} to the stock at {there}"]
  say: ["We just received {units} units of {it} at {there}. Please book them in.",
        "The supplier dropped off {units} units of {it} at {there}. Could you add them to the count?"]
  aim: book in some new stock
  facts:
    "what arrived, and at which {place}": "We received {it} at {there}."
    how many units arrived: "{units} units arrived."
write_off:
  do: ["write off {units} units of {it} at {there}"]
  say: ["We found {units} damaged units of {it} at {there}. Please write them off."]
  aim: write off some stock
  facts:
    "what to write off, and at which {place}": "The write-off is for {it} at {there}."
    how many units to write off: "Write off {units} units."
recount:
  say: ["I counted only {units} units of {it} at {there}. Please write off the missing ones so that the system matches."]
  aim: correct a stock count
  facts:
    "what you counted, and at which {place}": "I counted {it} at {there}."
    how many units you counted: "There are only {units}, so write off the missing ones."
move:
  do: ["move {units} units of {it} from {source} to {target}"]
  say: ["We need {units} more units of {it} at {target}. Please move them over from {source}."]
  aim: move some stock
  facts:
    "what to move, and between which {places}": "Move {it} from {source} to {target}."
    how many units to move: "Move {units} units."
reorder:
  do: ["reorder {units} units of {it} for {there}"]
  say: ["We expect a run on {it} at {there}. Please order {units} more units from the supplier."]
  aim: reorder some stock
  facts:
    "what to reorder, and for which {place}": "Reorder {it} for {there}."
    how many units to reorder: "Order {units} units."
reorder_as_needed:
  say: ["Please reorder {it} for {there}: {many} units if it has fewer than {limit} on hand, and otherwise just {few}."]
  aim: place a reorder
  facts:
    "what to reorder, and for which {place}": "The reorder is for {it} at {there}."
    how many units to reorder: "Order {many} units if there are fewer than {limit} on hand, and otherwise just {few}."
reorder_low:
  do: ["reorder {units} units of everything at {there} that has fewer than {limit} on hand and isn't discontinued"]
  say: ["Go through the inventory of {there}. Whatever has fewer than {limit} units gets a reorder of {units}, unless it's discontinued."]
  aim: restock what is running low
  facts:
    "which {place} to restock, and what counts as low": "Restock everything at {there} with fewer than {limit} units, unless it's discontinued."
    how many units to reorder: "Reorder {units} units of each."
ask_low:
  say: ["How many different items at {there} are down to fewer than {limit} units? Count each {variant} separately, and include discontinued ones."]
  aim: see how much is running low
  facts:
    "which {place} you mean, and what counts as low": "Count the items at {there} with fewer than {limit} units: each {variant} separately, and discontinued ones too."
ask_level:
  say: ["How many units of {it} do we have at {there}?", "What's the stock of {it} at {there}?"]
  aim: check a stock level
  facts: {"which {noun} and {place} you are asking about": "I need the stock of {it} at {there}."}
ask_total:
  say: ["How many units of {it} do we have across all {places}?", "What's our total stock of {it}?"]
  aim: check a stock total
  facts: {"which {noun} you are asking about": "I need our total stock of {it}."}
