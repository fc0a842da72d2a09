business: a marina
person: boater
worker: crew member
roles: [dockmaster, rigger, launch driver, marine electrician, fuel attendant, hoist operator]
tickets:
  noun: work order
  subjects: [shore power outage, loose cleat, rotten dock plank, failed bilge pump, fouled propeller, torn mainsail,
    overheating engine, leaking hatch, gate code, gelcoat crack, stuck rudder, low water pressure]
orders:
  noun: order
  item: product
  prices: {fender: 38, boat hook: 32, flare kit: 55, air horn: 18, nautical chart: 28, deck brush: 24, zinc anode: 16,
    bag of ice: 4, steel shackle: 12, tide table: 5, floating keychain: 6, winch handle: 75, throw cushion: 20,
    navigation light: 45}
ledger: {noun: account, kinds: [fuel, electricity, ship store, galley]}
subscription:
  noun: contract
  services: [wet slip, mooring, dry stack, trailer storage]
  tiers: [Daysailer, Cruiser, Yacht]
  extras: [weekly washdown, storm checks, pump-out service, clubhouse access]
  monthly_price: 180
shipment:
  noun: shipment
  contents: [new jib, outboard motor, chartplotter, anchor chain, bimini top, life raft, solar panel, cockpit cushions,
    windlass, registration decals]
loans:
  noun: rental
  item: boat
  names: [sea kayak, canoe, pontoon, fishing skiff, sailing dinghy, catamaran, paddleboard, rowboat, center console,
    bowrider, inflatable tender, electric launch]
billing:
  noun: invoice
  prices: {haul-out: 420, bottom painting: 1600, winterization: 480, shrink-wrapping: 650, mast stepping: 300,
    overnight dockage: 95, hull survey: 750, emergency tow: 380}
stock:
  noun: rope
  names: [dock line, halyard, mainsheet, anchor rode, safety tether, ski rope, reefing line, boom vang, lanyard,
    heaving line]
  variant: color
  variants: [white, navy, black, gold]
  place: shed
  places: [Boatyard, North Pier, Breakwater]
approval:
  noun: expense request
  prices: {channel dredging: 18000, piling replacement: 4500, spill kit: 380, power pedestal: 1200,
    lifting slings: 2100, security cameras: 1600, fire extinguishers: 540, regatta trophies: 320, gangway: 3800,
    handheld radios: 460}
  levels: [yard foreman, harbormaster, owner]
