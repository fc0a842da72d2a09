business: a bike shop
person: rider
worker: employee
roles: [head mechanic, wheel builder, fit specialist, ride leader, sales associate, assembler]
tickets:
  noun: repair ticket
  subjects: [skipping gears, flat tire, bent rim, creaking crank, spongy brakes, loose headset, broken spoke,
    leaking fork, seized seatpost, motor error, snapped chain, rubbing fender]
orders:
  noun: order
  item: product
  prices: {inner tube: 9, bottle cage: 15, mini pump: 28, U-lock: 55, rear light: 25, brass bell: 14, saddle bag: 30,
    patch kit: 5, kickstand: 18, multitool: 26, wicker basket: 42, handlebar mirror: 17, tire lever: 3, helmet: 70}
booking:
  noun: ride
  titles: [Sunrise Road, Gravel Loop, Beginner Trail, Coffee Social, Hill Repeats, Full Moon]
  venue: start point
  venues: [Shop Courtyard, Canal Bridge, Quarry Trailhead]
subscription:
  noun: membership
  services: [tune-up, secure parking, repair stand, indoor training]
  tiers: [Casual, Enthusiast, Racer]
  extras: [family access, parts discount, monthly wash, roadside rescue]
  monthly_price: 14
shipment:
  noun: box
  contents: [carbon frame, custom wheelset, power meter, clipless pedals, leather saddle, e-bike battery, panniers,
    cycling shoes, cassette, training rollers]
loans:
  noun: rental
  item: bike
  names: [tandem, beach cruiser, cargo trike, touring bike, fat bike, folding bike, electric commuter, recumbent,
    hardtail, city hybrid, BMX, unicycle]
billing:
  noun: invoice
  prices: {full overhaul: 280, professional fitting: 200, tubeless conversion: 70, suspension service: 160,
    frame repaint: 450, drivetrain cleaning: 60, travel boxing: 75, winter storage: 120}
stock:
  noun: garment
  names: [club jersey, rain jacket, wind vest, base layer, arm warmer, skinsuit, shoe cover, cotton cap, knee pad,
    thermal glove]
  variant: size
  variants: [small, medium, large]
  place: store
  places: [Uptown, Campus, Greenway]
approval:
  noun: spending request
  prices: {truing stand: 380, parts washer: 620, race sponsorship: 1500, demo day tent: 540, sidewalk sign: 190,
    mechanic certification: 850, display rack: 430, bearing press: 260, trail map printing: 210, van wrap: 2200}
  levels: [workshop lead, store manager, owner]
