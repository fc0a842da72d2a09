business: a farm supply cooperative
person: farmer
worker: employee
roles: [agronomist, grain merchandiser, livestock nutritionist, elevator operator, crop scout, propane driver]
orders:
  noun: order
  item: product
  prices: {salt block: 9, fence post: 7, stock tank: 180, straw bale: 8, calf bottle: 11, pitchfork: 38,
    roll of twine: 42, poultry feeder: 24, heat lamp: 16, grease gun: 29, hitch pin: 10, rain gauge: 6, tube gate: 150,
    bag of oats: 19}
ledger: {noun: account, kinds: [patronage, prepay, grain proceeds, fuel]}
booking:
  noun: field day
  titles: [Cover Crops, Rotational Grazing, Soil Health, Precision Planting, Weed Control, Calving Basics]
  venue: site
  venues: [Demonstration Plot, County Fairgrounds, Research Barn]
shipment:
  noun: load
  contents: [seed corn, potash, dairy ration, diesel, alfalfa hay, drain tile, wood shavings, herbicide, silage wrap,
    seed potatoes]
loans:
  noun: rental
  item: implement
  names: [no-till drill, manure spreader, grain auger, post driver, cattle chute, disc harrow, boom sprayer, hay rake,
    livestock trailer, round baler, land roller, rock picker]
billing:
  noun: statement
  prices: {grain drying: 1400, soil sampling: 320, lime application: 2600, seed cleaning: 480, feed grinding: 210,
    bin storage: 900, aerial spraying: 3200, forage analysis: 35}
stock:
  noun: supply
  names: [ear tag, halter, feed bucket, marking crayon, leg band, lead rope, sorting paddle, grain scoop, neck strap,
    curry comb]
  variant: color
  variants: [red, yellow, green, blue]
  place: depot
  places: [Prairie Junction, Mill Creek, Railside]
approval:
  noun: capital request
  prices: {truck scale repair: 5400, moisture tester: 3200, conveyor belt: 4100, forklift: 24000, pellet die: 2900,
    dust collector: 7800, nurse tank: 9500, warehouse roof: 18000, aeration fan: 2200, bagging machine: 6500}
  levels: [location manager, general manager, board president]
hierarchy:
  noun: division
  tree:
    Agronomy: [Seed, Fertilizer, Crop Protection]
    Commodities: [Grain Marketing, Feed Mill]
    Energy: [Propane, Lubricants]
