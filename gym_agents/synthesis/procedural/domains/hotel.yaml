business: a resort hotel
person: guest
worker: associate
roles: [concierge, night auditor, housekeeper, bell captain, banquet server, valet]
tickets:
  noun: complaint
  subjects: [noisy air conditioner, cold shower, stained carpet, missed wake-up call, minibar overcharge,
    slow elevator, locked safe, cigarette smell, lumpy mattress, weak Wi-Fi, clogged sink, long check-in wait]
orders:
  noun: order
  item: dish
  prices: {club sandwich: 19, Caesar salad: 16, cheeseburger: 22, tomato soup: 11, margherita pizza: 20,
    fruit platter: 14, ribeye steak: 48, grilled salmon: 34, veggie omelet: 17, shrimp cocktail: 21,
    chicken quesadilla: 18, chocolate sundae: 10, Belgian waffle: 15, mushroom risotto: 26}
ledger: {noun: account, kinds: [dining, spa, golf, incidentals]}
booking:
  noun: excursion
  titles: [Sunset Sailing, Old Town, Reef Snorkeling, Waterfall Hike, Whale Watching, Coffee Farm]
  venue: meeting point
  venues: [Main Lobby, Beach Pavilion, Garden Terrace]
loans:
  noun: rental
  item: amenity
  names: [travel crib, beach umbrella, tennis racket, garment steamer, humidifier, paddleboard, stroller,
    rollaway bed, power adapter, cruiser bike, game console, picnic cooler]
billing:
  noun: bill
  prices: {weekend stay: 540, late checkout: 60, valet parking: 45, dry cleaning: 38, airport shuttle: 55,
    couples massage: 280, wedding reception: 8500, suite upgrade: 150}
stock:
  noun: linen
  names: [fitted sheet, flat sheet, duvet cover, mattress pad, bed skirt, box spring, fleece blanket, bed runner,
    down comforter, headboard slipcover]
  variant: size
  variants: [twin, full, queen, king]
  place: storeroom
  places: [East Wing, Ocean Tower, Basement]
approval:
  noun: requisition
  prices: {luggage cart: 780, lobby flowers: 350, ice machine: 3200, pool chemicals: 460, staff uniforms: 1400,
    key card encoder: 620, banquet chairs: 2800, vacuum cleaner: 390, menu reprint: 240, patio heaters: 1100}
  levels: [duty manager, financial controller, general manager]
hierarchy:
  noun: department
  tree:
    Rooms: [Front Desk, Housekeeping, Reservations]
    Food and Beverage: [Kitchen, Banquets, Pool Bar]
    Property Operations: [Engineering, Security]
