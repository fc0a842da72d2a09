business: a property management company
person: tenant
worker: employee
roles: [leasing agent, superintendent, groundskeeper, maintenance technician, portfolio manager, doorman]
tickets:
  noun: work order
  subjects: [dripping faucet, running toilet, cold radiator, bathroom mold, chirping smoke alarm, broken intercom,
    kitchen ants, drafty window, dead outlet, ceiling stain, jammed garbage disposal, loose handrail]
ledger: {noun: account, kinds: [rent, utilities, laundry, amenity]}
subscription:
  noun: lease
  services: [parking space, storage unit, bike locker, garage bay]
  tiers: [Compact, Standard, Oversize]
  extras: [theft coverage, keyless entry, camera monitoring, power outlet access]
  monthly_price: 40
shipment:
  noun: parcel
  contents: [spare keys, renewal papers, deposit refund, parking sticker, gate remote, furnace filters, pool pass,
    welcome basket, smart thermostat, forwarded mail]
loans:
  noun: loan
  item: tool
  names: [hand truck, stepladder, carpet shampooer, space heater, dehumidifier, snow shovel, drain snake, box fan,
    cordless drill, wet vacuum, caulking gun, tape measure]
billing:
  noun: charge
  prices: {lockout visit: 75, pet registration: 300, wall repainting: 420, bulk trash pickup: 60, credit check: 45,
    clubhouse rental: 150, early move-out: 1800, returned payment: 35}
stock:
  noun: fixture
  names: [doorknob, towel bar, showerhead, cabinet pull, deadbolt, ceiling light, coat hook, curtain rod, door hinge,
    switch plate]
  variant: finish
  variants: [chrome, brass, nickel, matte black]
  place: building
  places: [Cedar Court, Parkview, Union Lofts]
approval:
  noun: spending request
  prices: {roof patching: 2600, water heater: 1300, elevator inspection: 650, hallway carpet: 4200,
    gutter cleaning: 380, lot restriping: 900, snow plowing: 750, listing photos: 220, tree removal: 1500,
    pool pump: 1100}
  levels: [site supervisor, regional manager, asset director]
hierarchy:
  noun: division
  tree:
    Leasing: [Showings, Applicant Screening, Renewals]
    Maintenance: [Plumbing, Electrical, Grounds]
    Finance: [Collections, Payables]
