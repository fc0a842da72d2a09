approve:
  do: ["record the {level}'s approval of {it}"]
  say: ["The {level} has signed off on {it}. Please record that approval."]
  aim: record an approval
  facts: {"which {noun} was approved": "The {level} has approved {it}."}
reject:
  do: ['reject {it} with the reason "{reason}"']
  say: ['We are turning down {it}. The reason is "{reason}".']
  aim: turn down {one}
  facts:
    "which {noun} to reject": "The one to reject is {it}."
    the reason for rejecting it: 'The reason is "{reason}".'
reduce:
  do: ["lower {it} to {amount}"]
  say: ["We got a better price, so {it} should now be for {amount}."]
  aim: lower the amount of {one}
  facts:
    "which {noun} to lower": "The one to lower is {it}."
    the new amount: "The new amount is {amount}."
approve_small:
  do: ["record the {level}'s approval of every {noun} in their queue that is under {limit} and has complete paperwork"]
  say: ["The {level} approves everything in their queue that is under {limit} and has complete paperwork. Please record those approvals."]
  aim: record a batch of approvals
  facts:
    whose approvals to record: "They are the {level}'s approvals."
    "which {nouns} were approved": "Everything in that queue that is under {limit} and has complete paperwork."
ask_queue:
  say: ["What's the total amount of the {nouns} that are waiting for the {level}?",
        "How much do the {nouns} in the {level}'s queue add up to?"]
  aim: check the size of an approval queue
  facts: {whose queue you are asking about: "I need the total amount waiting for the {level}."}
ask_largest:
  say: ["Who submitted the largest {noun} that is waiting for the {level}?"]
  aim: ask about an approval queue
  facts: {what you want to know about the queue: "I want to know who submitted the largest {noun} waiting for the {level}."}
