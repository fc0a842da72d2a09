book:
  do: ["book me {seats} for {event}", "reserve {seats} in my name for {event}"]
  say: ["I've decided on {event}. Please book me {seats}."]
  aim: book {one}
  facts:
    "which {noun} and date you want to book": "I want to book {event}."
    how many seats you need: "I need {seats}."
book_earliest:
  do: ["book me a seat for the earliest {title} {noun} that still has room"]
  say: ["I'd like a seat for the {title} {noun}, as early as possible. Please book the first date that has room."]
  aim: book {one}
  facts:
    "which {noun} you want to book": "I want a seat for the {title} {noun}."
    which date suits you: "Take the earliest date that has room."
book_or_wait:
  say:
    - "Please book me a seat for {event}. If it's full, put me on the waitlist instead."
    - "I'd like a seat for {event}, or a spot on the waitlist if it is full."
  aim: get a seat for {one}
  facts:
    "which {noun} and date you want": "I want a seat for {event}. If it's full, put me on the waitlist."
cancel:
  do: ["cancel {it}"]
  say: ["Something has come up, so I have to cancel {it}.", "I can't make it after all. Please cancel {it}."]
  aim: cancel a booking
  facts: {which booking to cancel: "Please cancel {it}."}
cancel_later:
  do: ["cancel all of my {noun} bookings for dates after {day}"]
  say: ["My plans have changed, so please cancel every {noun} booking I have for a date after {day}."]
  aim: cancel some bookings
  facts: {which bookings to cancel: "Cancel all of my {noun} bookings for dates after {day}."}
move:
  do: ["move {it} to {day}", "change the date of {it} to {day}"]
  say: ["The date of {it} doesn't work for me anymore. Please move it to {day}."]
  aim: move a booking to another date
  facts:
    which booking to move: "The one to move is {it}."
    which date you want instead: "Please move it to {day}."
ask_date:
  say: ["What's the date of {it}?", "I've lost my confirmation. Can you tell me the date of {it}?"]
  aim: check the date of a booking
  facts: {which booking you are asking about: "I need the date of {it}."}
