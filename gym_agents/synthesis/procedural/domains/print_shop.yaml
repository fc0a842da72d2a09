business: a print shop
person: client
worker: employee
roles: [press operator, prepress technician, graphic designer, estimator, bookbinder, sign installer]
tickets:
  noun: complaint
  subjects: [faded colors, crooked trim, misspelled headline, short count, blurry logo, peeling laminate, smeared ink,
    missed deadline, pages out of order, wrong paper weight, cracked folds, rush surcharge]
orders:
  noun: job
  item: product
  prices: {vinyl banner: 85, yard sign: 22, canvas print: 60, photo book: 40, wall calendar: 18, rubber stamp: 25,
    car magnet: 45, window decal: 30, foam board poster: 38, custom mug: 14, bound report: 12, table tent: 4,
    feather flag: 140, name badge: 9}
booking:
  noun: workshop
  titles: [Letterpress, Screen Printing, Zine Making, Hand Binding, Typography, File Preparation]
  venue: room
  venues: [Press Hall, Design Loft, Front Gallery]
subscription:
  noun: contract
  services: [newsletter, direct mail, menu printing, office stationery]
  tiers: [Short Run, Regular, High Volume]
  extras: [proofreading, rush turnaround, recycled paper, design help]
  monthly_price: 79
shipment:
  noun: carton
  contents: [business cards, wedding invitations, brochures, flyers, blueprints, product labels, concert programs,
    training manuals, bumper stickers, raffle tickets]
billing:
  noun: invoice
  prices: {logo design: 450, van wrap: 2400, archive scanning: 280, storefront sign: 1600, catalog layout: 900,
    foil stamping die: 130, bulk postage: 520, photo retouching: 75}
stock:
  noun: material
  names: [cardstock, envelope, bond ream, vellum sheet, pocket folder, linen cover, poster roll, index divider,
    hang tag, mat board]
  variant: shade
  variants: [white, ivory, gray, blue]
  place: storeroom
  places: [Mezzanine, Loading Bay, Back Lot]
approval:
  noun: purchase request
  prices: {guillotine blade: 380, toner restock: 920, folding machine: 3400, color calibrator: 1200, font license: 300,
    press rollers: 1500, pallet jack: 420, heat press: 780, plotter repair: 650, drying rack: 540}
  levels: [shift supervisor, production manager, owner]
hierarchy:
  noun: department
  tree:
    Creative: [Artwork, Proofing]
    Production: [Offset, Digital, Wide Format]
    Finishing: [Bindery, Packing]
