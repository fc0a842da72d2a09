close:
  do: ["close {it}", "mark {it} as closed"]
  say: ["Everything is sorted out now, so you can close {it}.", "I don't need any more help with {it}. Please close it."]
  aim: close {one}
  facts: {"which {noun} you want closed": "The one to close is {it}."}
close_resolved:
  do: ["close all of my {nouns} that are marked resolved", "close every {noun} of mine whose status is resolved"]
  say: ["Some of my {nouns} are showing as resolved. Please close all of those."]
  aim: tidy up my {nouns}
  facts: {"which {nouns} to close": "Please close all the {nouns} that are marked resolved."}
prioritise:
  do: ["change {it} to {priority} priority", "set {it} to {priority} priority"]
  say: ["I think {it} should be {priority} priority. Could you change it?"]
  aim: change the priority of {one}
  facts:
    "which {noun} needs another priority": "The priority is wrong on {it}."
    what the priority should be: "It should be {priority} priority."
hurry_oldest:
  do: ["make the oldest of my {nouns} that isn't closed yet urgent"]
  say: ["I've been waiting long enough. Of my {nouns} that aren't closed, please set the oldest one to urgent."]
  aim: speed up {one}
  facts: {"which {noun} to speed up": "Set the oldest {noun} that isn't closed yet to urgent."}
open:
  do: ['open a new {noun} for me with the subject "{subject}" and {priority} priority']
  say: ['I need to file {one}. The subject is "{subject}", and its priority is {priority}.']
  aim: file a new {noun}
  facts:
    "the subject of the new {noun}": 'Use the subject "{subject}".'
    "the priority of the new {noun}": "Give the new {noun} {priority} priority."
reopen:
  do: ["reopen {it}"]
  say: ["The problem is back, so please reopen {it}.", "I think {it} was closed too soon. Could you reopen it?"]
  aim: reopen {one}
  facts: {"which {noun} to reopen": "The one to reopen is {it}."}
comment:
  do: ['add the comment "{body}" to {it}']
  say: ['I have a comment for {it}: "{body}". Please add it word for word.']
  aim: add a comment to {one}
  facts:
    "which {noun} the comment is for": "The comment is for {it}."
    what the comment should say: 'It should say "{body}".'
ask_opened:
  say: ["On what date was {it} opened?", "Can you remind me of the date when I opened {it}?"]
  aim: check when I opened {one}
  facts: {"which {noun} you are asking about": "I need the opening date of {it}."}
ask_handler:
  say: ["Who is handling {it}?", "What's the name of the person in charge of {it}?"]
  aim: find out who is handling {one}
  facts: {"which {noun} you are asking about": "I want to know who has {it}."}
