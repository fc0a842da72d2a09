business: a fitness club
person: member
worker: staff member
roles: [personal trainer, lifeguard, nutrition coach, receptionist, yoga instructor, club manager]
tickets:
  noun: report
  subjects: [jammed locker, slipping treadmill belt, cold sauna, missing dumbbells, loud music, leaking water fountain,
    frayed pulley cable, cloudy pool, stuck turnstile, torn bench pad, app login error, empty soap dispenser]
orders:
  noun: purchase
  item: product
  prices: {protein bar: 3.5, shaker bottle: 12, jump rope: 15, resistance band: 14, swim cap: 9, padlock: 8,
    sweat towel: 11, berry smoothie: 7, chalk ball: 6, creatine tub: 32, duffel bag: 42, wrist wrap: 13,
    electrolyte drink: 4, massage ball: 10}
ledger: {noun: card, kinds: [juice bar, gift, pro shop, wellness]}
booking:
  noun: session
  titles: [Power Yoga, Indoor Cycling, Boot Camp, Mat Pilates, Kickboxing, Aqua Aerobics, Barre]
  venue: studio
  venues: [Mezzanine, Poolside, Rooftop]
subscription:
  noun: membership
  services: [weight room, lap swimming, climbing wall, racquet club]
  tiers: [Off-Peak, Anytime, All Access]
  extras: [guest privileges, laundry service, reserved parking, childcare]
  monthly_price: 29
loans:
  noun: rental
  item: accessory
  names: [heart rate monitor, squash racket, pickleball paddle, lifting belt, kettlebell, foam roller, weighted vest,
    basketball, kickboard, balance board, rowing machine, suspension trainer]
billing:
  noun: bill
  prices: {personal training: 260, body composition test: 45, sports massage: 90, initiation fee: 99,
    nutrition consultation: 75, summer camp: 320, replacement key fob: 15, league entry: 60}
stock:
  noun: garment
  names: [tank top, hoodie, track jacket, sports bra, compression shirt, sweatshirt, windbreaker, headband,
    baseball cap, beanie]
  variant: color
  variants: [black, gray, navy, teal]
  place: location
  places: [Downtown, Westside, Lakeview]
hierarchy:
  noun: team
  tree:
    Coaching: [Strength, Group Exercise, Aquatics]
    Front of House: [Reception, Sales]
    Facilities: [Cleaning, Equipment Repair]
