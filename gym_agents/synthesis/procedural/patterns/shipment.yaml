put_off:
  do: ["reschedule {it} for {day}", "have {it} arrive on {day} instead"]
  say: ["I won't be home for {it}. Could it come on {day} instead?"]
  aim: reschedule {one}
  facts:
    "which {noun} to reschedule": "The one to reschedule is {it}."
    which day it should arrive: "It should arrive on {day}."
together:
  do: ["delay {it} so that it arrives on the same day as {other}"]
  say: ["I can only take one day off. Please push back {it} to the day when {other} is due."]
  aim: get two {nouns} on the same day
  facts: {"which {nouns} should arrive together": "Push back {it} to the day when {other} is due."}
redirect:
  do: ['redirect {it} to "{address}"', 'change the address on {it} to "{address}"']
  say: ['I gave you the wrong address for {it}. It should go to "{address}".']
  aim: change the address on {one}
  facts:
    "which {noun} to redirect": "The address is wrong on {it}."
    the new address: 'The new address is "{address}".'
redirect_all:
  do: ['redirect all of my {nouns} that haven''t arrived yet to "{address}"']
  say: ['I''ve moved to "{address}". Please send every {noun} that hasn''t arrived yet there.']
  aim: have my {nouns} sent somewhere else
  facts:
    "which {nouns} to redirect": "Redirect all the {nouns} that haven't arrived yet."
    the new address: 'The new address is "{address}".'
ask_due:
  say: ["On what date is {it} due?", "What's the expected arrival date of {it}?"]
  aim: check when {one} will arrive
  facts: {"which {noun} you are asking about": "I want the arrival date of {it}."}
ask_where:
  say: ["In which city was {it} last scanned?", "I'm trying to track {it}. Which city was it last scanned in?"]
  aim: track {one}
  facts: {"which {noun} to track": "I want to know in which city {it} was last scanned."}
