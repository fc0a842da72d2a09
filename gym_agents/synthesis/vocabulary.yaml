first_names: [Ana, Ben, Carla, David, Elena, Felix, Grace, Hugo, Iris, James, Karen, Leo, Maya, Noah, Olga, Paul,
  Quinn, Rosa, Sam, Tara, Uma, Victor, Wendy, Yusuf, Zoe, Adam, Bianca, Chen, Diana, Eric, Fatima, George, Hannah,
  Ivan, Julia, Kenji, Laura, Marco, Nina, Omar, Priya, Rafael, Sofia, Tom, Vera, Walter, Amir, Clara, Diego, Emma,
  Frank, Gita, Henry, Ines, Jonas, Kim, Lucas, Mei, Nadia, Oscar]
last_names: [Adams, Baker, Costa, Diaz, Evans, Fischer, Garcia, Hall, Ito, Jones, Khan, Lee, Martin, Novak, Okafor,
  Patel, Reed, Silva, Turner, Vega, Walker, Young, Zhang, Ali, Brown, Clark, Dubois, Edwards, Ford, Green, Hansen,
  Ivanov, Jensen, King, Lopez, Meyer, Nguyen, Owens, Park, Rossi, Singh, Torres, Weber, Wong, Berg, Cohen, Davis,
  Foster, Gupta, Hill, Kelly, Lewis, Moore, Nelson, Perez, Rivera, Sato, Taylor, Ward, Wright]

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
    life_cycle:
      noun: order
      about: item
      topics: [lamp, desk, chair, sofa, table, mirror, rug, shelf, bed, stool, bench, clock, cabinet, curtain, pillow, vase]
      moves: [*cancel, *hold, *ship]
      amount: quantity
    ledger: {noun: card, names: [gift, loyalty, refund, trade]}
    booking: {noun: workshop, names: [Upholstery, Wood Care, Lighting Design, Small Rooms, Colour Basics, Garden Living]}
    stock:
      noun: product
      names: [bookcase, armchair, wardrobe, side table, dresser, bar stool, headboard, coat rack, sideboard, footstool]
      variants: [oak, walnut, pine, white, black]

  - name: helpdesk
    business: a company's IT help desk
    person: employee
    life_cycle:
      noun: ticket
      about: topic
      topics: [printer, laptop, password, email, monitor, network, phone, badge, keyboard, backup, camera, licence, calendar, storage]
      moves: [*close, *escalate, *hold]
      amount: priority
    ledger: {noun: budget, names: [hardware, software, travel, training]}
    booking: {noun: course, names: [Security Basics, Spreadsheets, Remote Working, Data Privacy, Presentations, Cloud Tools]}
    stock:
      noun: accessory
      names: [headset, mouse, webcam, charger, docking station, cable, adapter, laptop bag, speaker, tablet stand]
      variants: [black, grey, silver, white]

  - name: gym
    business: a fitness club
    person: member
    life_cycle:
      noun: request
      about: service
      topics: [locker, towel, parking, sauna, massage, coaching, childcare, nutrition, pool, squash, tennis, physio]
      moves: [*approve, *reject, *cancel]
      amount: duration
    ledger: {noun: wallet, names: [cafe, shop, spa, guest]}
    booking: {noun: lesson, names: [Yoga, Spinning, Boxing, Pilates, Swimming, Circuit Training]}
    stock:
      noun: garment
      names: [hoodie, running shirt, swim cap, track jacket, pair of shorts, vest, fleece, rain jacket, sweatshirt, polo shirt]
      variants: [small, medium, large, extra large]

  - name: insurer
    business: an insurance office
    person: client
    life_cycle:
      noun: claim
      about: cause
      topics: [fire, flood, theft, storm, collision, luggage, dental, glass, hail, injury, leak, vandalism]
      moves: [*approve, *reject, *escalate]
      amount: severity
    ledger: {noun: account, names: [savings, pension, premium, reserve]}
    booking: {noun: seminar, names: [Retirement Planning, Home Safety, First Aid, Safe Driving, Tax Basics, Estate Planning]}
    stock:
      noun: brochure
      names: [home cover guide, motor guide, travel guide, pet cover guide, claims guide, pension guide, health guide, boat cover guide]
      variants: [English, Spanish, French, large print]

  - name: nursery
    business: a garden centre
    person: customer
    life_cycle:
      noun: order
      about: plant
      topics: [rose, fern, maple, cactus, tulip, orchid, ivy, bamboo, olive, lemon, lavender, mint, palm, lily]
      moves: [*cancel, *hold, *ship]
      amount: quantity
    ledger: {noun: voucher, names: [birthday, seasonal, loyalty, refund]}
    booking: {noun: tour, names: [Greenhouse Walk, Orchard Walk, Herb Garden, Rose Garden, Pond Life, Winter Colour]}
    stock:
      noun: container
      names: [clay pot, window box, hanging basket, seed tray, watering can, planter, compost bin, rain barrel]
      variants: [small, medium, large]

  - name: repairs
    business: a property maintenance office
    person: tenant
    life_cycle:
      noun: repair
      about: fixture
      topics: [boiler, window, door, sink, roof, oven, shower, radiator, lock, gutter, fridge, socket, toilet, fence]
      moves: [*cancel, *close, *escalate]
      amount: urgency
    ledger: {noun: account, names: [rent, utilities, parking, laundry]}
    booking: {noun: meeting, names: [Fire Safety, Energy Advice, Residents' Forum, Recycling, Garden Club, Welcome Evening]}
    stock:
      noun: part
      names: [door handle, tap, hinge, light switch, shower head, towel rail, window latch, letter box]
      variants: [brass, chrome, steel, white]
