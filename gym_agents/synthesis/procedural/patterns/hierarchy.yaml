move:
  do: ["move {who} to {unit}", "reassign {who} to {unit}"]
  say: ["{who} is joining {unit} as of today. Please update the records."]
  aim: move someone to another {noun}
  facts:
    who is moving: "The person moving is {who}."
    "which {noun} they are moving to": "They are moving to {unit}."
join:
  do: ["move {who} to the {noun} that {other} is in"]
  say: ["{who} will be working alongside {other} from now on. Please move {who} to that {noun}."]
  aim: put two people in the same {noun}
  facts: {"who should join whom": "Move {who} to the {noun} that {other} is in."}
merge:
  do: ["move everyone in {source} to {target}"]
  say: ["We're combining two {nouns}. Please reassign all the {workers} in {source} to {target}."]
  aim: combine two {nouns}
  facts: {"which {nouns} to combine": "Everyone in {source} should move to {target}."}
promote:
  do: ["change {who}'s role to {role}"]
  say: ["{who} has a new role: {role}. Please update the record."]
  aim: change someone's role
  facts:
    whose role is changing: "The new role is for {who}."
    what the new role is: "The new role is {role}."
regroup:
  do: ["make {unit} part of {parent}"]
  say: ["From today {unit} falls under {parent}. Please update the org chart."]
  aim: change the org chart
  facts: {what changes in the org chart: "Make {unit} part of {parent}."}
found:
  do: ['create {one} called "{name}" under {parent} and move {who} into it']
  say: ['We are starting {one} called "{name}" as part of {parent}. Please set it up, with {who} as its first member.']
  aim: set up a new {noun}
  facts:
    "the name and parent of the new {noun}": 'Call it "{name}", and put it under {parent}.'
    who will work in it: "Move {who} into it."
ask_size:
  say: ["How many {workers} are there in {unit}?", "What's the headcount of {unit}?"]
  aim: get a headcount
  facts: {"which {noun} you want counted": "I need the number of {workers} in {unit}."}
ask_senior:
  say: ["Who in {unit} has been with us the longest?", "Which of the {workers} in {unit} has the earliest start date?"]
  aim: find out who has been here longest
  facts: {"which {noun} you are asking about": "I want to know who in {unit} started first."}
