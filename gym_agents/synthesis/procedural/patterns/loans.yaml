extend:
  do: ["extend my {noun} of {it}"]
  say: ["I need {it} a little longer. Could you extend the {noun}?", "I'm not done with {it} yet, so please extend my {noun}."]
  aim: extend {one}
  facts: {"which {noun} to extend": "I need {it} for longer."}
extend_soon:
  do: ["extend, once each, all of my {nouns} that are due before {day}"]
  say: ["I'm away until {day}. Please give each of my {nouns} that's due before then one extension."]
  aim: extend some {nouns}
  facts: {"which {nouns} to extend": "Give each {noun} that's due before {day} one extension."}
give_back:
  do: ["check {it} back in for me", "record that I've returned {it}"]
  say: ["I dropped off {it} this morning. Please mark it as returned."]
  aim: record a return
  facts: {what you have returned: "I've returned {it}."}
give_back_all:
  do: ["mark all of my {nouns} as returned, except for {kept}"]
  say: ["I've just returned all of my {nouns} except {kept}, which I still have. Please check the others in."]
  aim: record some returns
  facts: {what you have returned: "I've returned all of my {nouns} except {kept}."}
borrow:
  do: ["start {one} of {it} for me", "check out {it} to me"]
  say: ["I'm picking up {it} today. Please start the {noun}."]
  aim: start a new {noun}
  facts: {"which {item} you want": "I'd like to take {it}."}
borrow_either:
  say:
    - "Please check out {first} to me. If none is available, I'll take {second} instead."
    - "I'd like {one} of {first} if it's available, and otherwise of {second}."
  aim: start a new {noun}
  facts: {"which {item} you want": "I'd like {first}. If none is available, I'll take {second}."}
ask_next:
  say: ["What's the earliest due date among my {nouns}?", "On what date is the first of my {nouns} due back?"]
  aim: check my due dates
  facts: {which due date you need: "I want the earliest due date among my {nouns}."}
