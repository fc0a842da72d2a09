business: a regional airline
person: passenger
worker: employee
roles: [gate agent, purser, first officer, dispatcher, ramp supervisor, crew scheduler]
tickets:
  noun: claim
  subjects: [lost suitcase, missed connection, overnight delay, broken stroller, denied boarding, cabin downgrade,
    duplicate fare, uncredited miles, faulty screen, forgotten special meal, damaged wheelchair, stained jacket]
orders:
  noun: preorder
  item: product
  prices: {cheese plate: 11, turkey wrap: 12, snack box: 9, neck pillow: 22, sleep mask: 8, model airplane: 35,
    breakfast burrito: 10, cold brew: 5, pasta salad: 11, luggage tag: 7, charging cable: 15, travel blanket: 18,
    yogurt parfait: 6, coloring book: 5}
ledger: {noun: wallet, kinds: [personal, corporate, family, vacation]}
booking:
  noun: flight
  titles: [Denver, Seattle, Chicago, Nashville, Phoenix, Boston, San Diego]
  venue: terminal
  venues: [North Concourse, South Concourse, Commuter Pier]
subscription:
  noun: membership
  services: [airport lounge, discount fare, checked bag, onboard Wi-Fi]
  tiers: [Silver, Gold, Platinum]
  extras: [companion access, priority boarding, bonus miles, partner airline benefits]
  monthly_price: 19
shipment:
  noun: consignment
  contents: [golf clubs, surfboard, cello, frozen salmon, cut flowers, trade show banners, lab samples, mountain bike,
    oil painting, camping gear]
stock:
  noun: uniform
  names: [blazer, safety vest, dress shirt, cardigan, raincoat, serving apron, winter parka, coverall, polo,
    leather belt]
  variant: size
  variants: [small, medium, large]
  place: crew base
  places: [Portland, Salt Lake, Kansas City]
approval:
  noun: expense report
  prices: {layover hotel: 165, passport renewal: 130, medical exam: 180, simulator training: 1900, airport taxi: 48,
    aviation headset: 950, crew meals: 85, visa fee: 160, monthly parking: 90, safety conference: 1200}
  levels: [base supervisor, station manager, operations director]
hierarchy:
  noun: division
  tree:
    Air Operations: [Flight Deck, Cabin Crew, Dispatch]
    Ground Services: [Ramp, Check-In, Baggage]
    Maintenance: [Avionics, Engine Shop]
