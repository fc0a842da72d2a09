business: a coworking space
person: member
worker: team member
roles: [community manager, front desk host, events coordinator, barista, facilities lead, sales associate]
tickets:
  noun: request
  subjects: [spotty Wi-Fi, door badge, jammed printer, cold phone booth, loud neighbor, wobbly desk, full bike rack,
    lobby signage, guest check-in, broken dishwasher, window glare, missing lunch]
ledger: {noun: wallet, kinds: [printing, meeting room, cafe, day pass]}
booking:
  noun: event
  titles: [Pitch Night, Founders Breakfast, Freelancer Taxes, Design Critique, Lunchtime Yoga, Investor Office Hours]
  venue: room
  venues: [Commons, Roof Deck, Library]
subscription:
  noun: membership
  services: [hot desk, dedicated desk, private office, podcast studio]
  tiers: [Part-Time, Weekday, Unlimited]
  extras: [locker storage, mail handling, garage parking, call answering]
  monthly_price: 149
shipment:
  noun: package
  contents: [forwarded mail, business cards, signed contracts, product samples, key fob, company checks, nameplate,
    trade show banner, forgotten jacket, incorporation papers]
loans:
  noun: checkout
  item: gadget
  names: [portable monitor, webcam, laptop charger, ring light, projector, speakerphone, docking station,
    ergonomic keyboard, label maker, lapel microphone, document scanner, slide clicker]
billing:
  noun: invoice
  prices: {boardroom rental: 240, catered lunch: 320, security deposit: 600, launch party: 900, door logo: 150,
    static IP setup: 75, shredding service: 40, move-out cleaning: 180}
approval:
  noun: purchase request
  prices: {espresso machine: 3200, acoustic panels: 1400, office plants: 380, happy hour snacks: 220, wall mural: 2500,
    task chairs: 1900, whiteboards: 460, social media ads: 700, water cooler: 340, network switch: 850}
  levels: [site lead, area manager, finance director]
hierarchy:
  noun: group
  tree:
    Community: [Reception, Programming, Onboarding]
    Building Operations: [Maintenance, Housekeeping, Technology]
    Growth: [Sales, Partnerships]
