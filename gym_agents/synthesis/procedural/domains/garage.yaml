business: an auto repair shop
person: customer
worker: mechanic
roles: [service writer, master technician, shop foreman, parts manager, tow operator, body painter]
tickets:
  noun: work order
  subjects: [squealing brakes, check engine light, coolant leak, rough idle, slipping clutch, dead battery,
    steering vibration, stuck sunroof, exhaust rattle, weak heater, dented fender, flickering dashboard]
orders:
  noun: order
  item: part
  prices: {oil filter: 12, spark plug: 9, wiper blade: 18, headlight bulb: 22, brake rotor: 75, serpentine belt: 34,
    gas cap: 16, cabin air filter: 24, ignition coil: 58, shock absorber: 95, radiator hose: 28, oxygen sensor: 85,
    lug nut: 3, wheel bearing: 70}
ledger: {noun: account, kinds: [fleet, fuel, repair savings, rewards]}
subscription:
  noun: agreement
  services: [oil change, tire care, car wash, scheduled maintenance]
  tiers: [Economy, Commuter, High Mileage]
  extras: [home pickup, shuttle rides, second vehicle coverage, Saturday appointments]
  monthly_price: 18
shipment:
  noun: shipment
  contents: [rebuilt transmission, alloy wheels, front bumper, catalytic converter, side mirror, key fob, turbocharger,
    trailer hitch, snow tires, tailgate]
loans:
  noun: loan
  item: tool
  names: [torque wrench, code reader, floor jack, spring compressor, jump starter, pulley puller, engine hoist,
    timing light, ball joint press, fuel pressure gauge, impact driver, vacuum pump]
billing:
  noun: invoice
  prices: {wheel alignment: 110, state inspection: 35, head gasket repair: 1800, tow: 95, AC recharge: 170,
    windshield replacement: 380, diagnostic scan: 120, water pump job: 620}
stock:
  noun: accessory
  names: [floor mat, seat cover, cargo liner, steering wheel wrap, sun visor, armrest pad, trunk organizer,
    headrest, shift boot, dash panel]
  variant: color
  variants: [black, tan, gray]
  place: shop
  places: [Eastside, Highway, Mill Road]
approval:
  noun: purchase request
  prices: {two-post lift: 4800, tire balancer: 2600, air compressor: 1400, welder: 900, shop rags: 85,
    diagnostic software: 1200, hybrid training: 650, waste oil tank: 780, coveralls: 240, rolling toolbox: 1100}
  levels: [service manager, bookkeeper, owner]
