# The words of the smallest worlds. Topics are single common words, which a very small model can copy.
moves:
  - &cancel
    verb: cancel
    status: cancelled
    phrasings:
      - "Cancel the {topic} {noun} of {name}."
      - "Hello, this is {name}. Please cancel my {topic} {noun}."
      - "{name} no longer wants the {topic} {noun}. Cancel it."
  - &hold
    verb: hold
    status: on hold
    phrasings:
      - "Put {name}'s {topic} {noun} on hold."
      - "I'm {name}. Could you hold my {topic} {noun} for now?"
      - "Please hold the {topic} {noun} for {name}."
  - &ship
    verb: ship
    status: shipped
    phrasings:
      - "Ship the {topic} {noun} for {name}."
      - "{name}'s {topic} {noun} is packed. Please ship it."
      - "This is {name}. You can ship my {topic} {noun} now."
  - &approve
    verb: approve
    status: approved
    phrasings:
      - "Approve the {topic} {noun} from {name}."
      - "{name}'s {topic} {noun} looks fine. Please approve it."
      - "Could you approve the {topic} {noun} that {name} sent in?"
  - &reject
    verb: reject
    status: rejected
    phrasings:
      - "Reject the {topic} {noun} from {name}."
      - "We can't accept {name}'s {topic} {noun}. Please reject it."
      - "Could you reject the {topic} {noun} that {name} sent in?"
  - &close
    verb: close
    status: closed
    phrasings:
      - "Close the {topic} {noun} for {name}."
      - "This is {name}. My {topic} {noun} is sorted out, so you can close it."
      - "{name}'s {topic} {noun} is done. Please close it."
  - &escalate
    verb: escalate
    status: escalated
    phrasings:
      - "Escalate the {topic} {noun} for {name}."
      - "I'm {name}, and nothing has happened on my {topic} {noun}. Please escalate it."
      - "{name}'s {topic} {noun} is urgent. Escalate it."

domains:
  - name: furniture
    business: a furniture shop
    person: customer
    noun: order
    about: item
    topics: [lamp, desk, chair, sofa, table, mirror, rug, shelf, bed, stool, bench, clock, cabinet, curtain, pillow, vase]
    moves: [*cancel, *hold, *ship]
    amount: quantity

  - name: helpdesk
    business: a company's IT help desk
    person: employee
    noun: ticket
    about: topic
    topics: [printer, laptop, password, email, monitor, network, phone, badge, keyboard, backup, camera, licence, calendar, storage]
    moves: [*close, *escalate, *hold]
    amount: priority

  - name: gym
    business: a fitness club
    person: member
    noun: request
    about: service
    topics: [locker, towel, parking, sauna, massage, coaching, childcare, nutrition, pool, squash, tennis, physio]
    moves: [*approve, *reject, *cancel]
    amount: duration

  - name: insurer
    business: an insurance office
    person: client
    noun: claim
    about: cause
    topics: [fire, flood, theft, storm, collision, luggage, dental, glass, hail, injury, leak, vandalism]
    moves: [*approve, *reject, *escalate]
    amount: severity

  - name: nursery
    business: a garden centre
    person: customer
    noun: order
    about: plant
    topics: [rose, fern, maple, cactus, tulip, orchid, ivy, bamboo, olive, lemon, lavender, mint, palm, lily]
    moves: [*cancel, *hold, *ship]
    amount: quantity

  - name: repairs
    business: a property maintenance office
    person: tenant
    noun: repair
    about: fixture
    topics: [boiler, window, door, sink, roof, oven, shower, radiator, lock, gutter, fridge, socket, toilet, fence]
    moves: [*cancel, *close, *escalate]
    amount: urgency
