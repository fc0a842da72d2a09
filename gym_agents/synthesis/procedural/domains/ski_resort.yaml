business: a ski resort
person: guest
worker: employee
roles: [lift operator, patroller, snowboard instructor, snowcat driver, boot fitter, avalanche forecaster]
orders:
  noun: order
  item: product
  prices: {neck gaiter: 22, hand warmer: 3, wool beanie: 30, lip balm: 4, trail map poster: 18, boot bag: 55,
    goggle case: 15, wax kit: 35, balaclava: 28, insulated flask: 32, stomp pad: 14, cable lock: 20,
    edge sharpener: 25, sunscreen stick: 9}
ledger: {noun: card, kinds: [dining, gift, resort credit, junior spending]}
booking:
  noun: lesson
  titles: [First Turns, Parallel Carving, Moguls, Deep Powder, Freestyle, Telemark, Slalom Racing]
  venue: meeting area
  venues: [Base Lodge, Gondola Summit, Bunny Hill]
subscription:
  noun: membership
  services: [alpine, cross-country, night skiing, tubing]
  tiers: [Midweek, Seven-Day, Peak]
  extras: [priority lift access, slopeside parking, buddy tickets, injury refund coverage]
  monthly_price: 49
loans:
  noun: rental
  item: gear item
  names: [snowboard, helmet, avalanche beacon, toboggan, airbag pack, action camera, two-way radio, snow bike,
    back protector, sit ski, boot dryer, headlamp]
billing:
  noun: bill
  prices: {cabin stay: 960, private guide: 650, base repair: 60, binding mount: 70, child care: 140, sleigh ride: 110,
    race entry: 45, season locker: 400}
stock:
  noun: uniform
  names: [shell jacket, fleece pullover, down vest, base layer, parka, snowsuit, work glove, rain poncho,
    flannel shirt, kitchen apron]
  variant: size
  variants: [small, medium, large]
  place: lodge
  places: [Village, Mid-Mountain, North Peak]
approval:
  noun: purchase request
  prices: {snow gun: 9500, rescue sled: 1900, boundary rope: 340, trail signs: 780, tower pads: 2200,
    defibrillator: 1500, snowmobile track: 850, weather station: 1300, ice melt: 260, slalom gates: 1100}
  levels: [crew supervisor, mountain manager, resort president]
hierarchy:
  noun: department
  tree:
    Mountain Operations: [Lifts, Snowmaking, Grooming]
    Snow Sports: [Kids Camp, Adult Instruction, Race Coaching]
    Hospitality: [Lodging, Restaurants]
