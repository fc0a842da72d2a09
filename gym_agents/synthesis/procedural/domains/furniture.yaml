business: a furniture store
person: customer
worker: employee
roles: [sales advisor, upholsterer, delivery planner, interior designer, floor supervisor, buyer]
tickets:
  noun: complaint
  subjects: [wobbly table leg, missing screws, scratched headboard, late delivery, torn cushion cover, double charge,
    wrong fabric, sticking drawer, cracked mirror, faded rug, squeaky bed frame, damaged packaging]
orders:
  noun: order
  item: product
  prices: {floor lamp: 89, writing desk: 249, dining chair: 75, coffee table: 180, wall mirror: 65, wool rug: 210,
    bar stool: 59, bedside table: 95, coat rack: 39, linen curtain: 45, ceramic vase: 24, shoe cabinet: 120,
    garden bench: 160, wall clock: 32}
ledger: {noun: card, kinds: [gift, loyalty, store credit, trade]}
booking:
  noun: workshop
  titles: [Upholstery Basics, Wood Care, Lighting Design, Small Rooms, Color Matching, Outdoor Living]
  venue: room
  venues: [Showroom Loft, Design Studio, Garden Hall]
subscription:
  noun: contract
  services: [sofa care, mattress care, office furniture, plant care]
  tiers: [Essential, Comfort, Complete]
  extras: [priority call-outs, weekend visits, accident cover, annual inspection]
  monthly_price: 9
shipment:
  noun: delivery
  contents: [corner sofa, wardrobe, dining table, mattress, bookshelf, bunk bed, office chair, TV stand, patio set,
    chest of drawers]
loans:
  noun: rental
  item: tool
  names: [cordless drill, furniture dolly, roof rack, step ladder, carpet cleaner, staple gun, laser level,
    orbital sander, utility trailer, steam cleaner, stud finder, wallpaper stripper]
billing:
  noun: invoice
  prices: {kitchen fitting: 850, wardrobe assembly: 120, design consultation: 90, sofa reupholstery: 640,
    mattress removal: 45, curtain fitting: 110, table refinishing: 260, home measurement: 40}
stock:
  noun: article
  names: [bookcase, armchair, sideboard, side table, dresser, headboard, footstool, shelf unit, picture frame, bench]
  variant: finish
  variants: [oak, walnut, pine, birch]
  place: warehouse
  places: [Northgate, Riverside, Airport Road]
approval:
  noun: purchase request
  prices: {pallet truck: 420, window display: 900, fabric samples: 180, label printer: 260, van tires: 640,
    trade fair stand: 2400, safety boots: 110, showroom lighting: 1500, packing materials: 330, catalog photos: 1200}
  levels: [store manager, finance controller, managing director]
hierarchy:
  noun: department
  tree:
    Retail: [Bedrooms, Kitchens, Living Rooms]
    Logistics: [Goods In, Home Delivery]
    Head Office: [Buying, Marketing, Accounts]
