business: a city government office
person: resident
worker: official
roles: [building inspector, deputy clerk, urban planner, park ranger, tax assessor, code enforcement officer]
tickets:
  noun: report
  subjects: [pothole, dark streetlight, graffiti, missed trash pickup, abandoned car, blocked storm drain, barking dog,
    cracked sidewalk, leaking hydrant, fallen branch, illegal dumping, broken swing]
orders:
  noun: order
  item: product
  prices: {recycling cart: 55, compost bin: 40, rain barrel: 65, yard waste bag: 2, visitor parking tag: 10,
    zoning map: 15, house number plate: 18, street tree sapling: 30, bulky item sticker: 12, town flag: 35,
    low-flow showerhead: 8, pool day ticket: 6, emergency kit: 28, local history book: 24}
ledger: {noun: account, kinds: [transit, parking meter, recreation, utility]}
booking:
  noun: meeting
  titles: [Annual Budget, Zoning Appeals, Neighborhood Watch, Bike Lane, Affordable Housing, Flood Preparedness]
  venue: hall
  venues: [Council Chamber, Civic Center, Old Courthouse]
loans:
  noun: loan
  item: tool
  names: [litter grabber, street barricade, wheelbarrow, radon detector, thermal camera, canopy tent, lawn mower,
    noise meter, folding table, pruning saw, animal trap, megaphone]
billing:
  noun: bill
  prices: {property tax: 2400, water service: 85, dog license: 20, building permit: 350, parking citation: 45,
    ambulance ride: 900, sewer connection: 1500, picnic shelter: 75}
stock:
  noun: supply
  names: [stop sign, yield sign, detour arrow, speed limit sign, crosswalk marker, school zone sign, dead end sign,
    one-way sign, bus route marker, road closed board]
  variant: size
  variants: [small, standard, oversize]
  place: yard
  places: [Central, Northside, River Road]
approval:
  noun: requisition
  prices: {road salt: 8500, park benches: 3600, traffic study: 12000, ballot printing: 4200, plow blade: 2800,
    holiday lights: 5200, playground mulch: 1400, survey drone: 2300, fire hoses: 3100, translation services: 650}
  levels: [department head, comptroller, city manager]
hierarchy:
  noun: bureau
  tree:
    Public Works: [Streets, Sanitation, Water]
    Community Development: [Planning, Inspections, Housing]
    Finance: [Revenue, Procurement]
