business: a natural history museum
person: visitor
worker: staff member
roles: [curator, conservator, registrar, docent, exhibit designer, gallery attendant]
tickets:
  noun: inquiry
  subjects: [lost scarf, school group rates, photography rules, rock identification, step-free access, mislabeled skull,
    admission refund, birthday party, donation receipt, summer internship, broken audio guide, parking validation]
orders:
  noun: order
  item: souvenir
  prices: {plush mammoth: 24, exhibition catalog: 45, star chart: 14, crystal growing kit: 19, enamel pin: 8,
    postcard set: 10, whale poster: 18, canvas tote: 22, dinosaur puzzle: 20, amber pendant: 58, fridge magnet: 6,
    magnifying glass: 12, botanical mug: 16, wall calendar: 17}
booking:
  noun: tour
  titles: [Ice Age Giants, Behind the Scenes, Gems and Minerals, Ocean Life, Flashlight, Human Origins]
  venue: gallery
  venues: [Great Hall, East Rotunda, Discovery Wing]
subscription:
  noun: membership
  services: [general admission, planetarium, butterfly house, lecture series]
  tiers: [Friend, Supporter, Benefactor]
  extras: [guest passes, free parking, preview evenings, quarterly magazine]
  monthly_price: 8
shipment:
  noun: parcel
  contents: [framed print, auction prize, welcome pack, archive photographs, field journal, appraised fossil,
    gala invitations, teaching guides, commemorative plaque, bronze sculpture]
loans:
  noun: loan
  item: specimen
  names: [ammonite, trilobite, shark jaw, barn owl mount, meteorite slice, beetle display, ostrich egg, beaver pelt,
    turtle shell, petrified log, snake skeleton, brain coral]
stock:
  noun: supply
  names: [display case, shipping crate, glass jar, foam tray, acrylic riser, label holder, archival folder, dust cover,
    plinth, shadow box]
  variant: size
  variants: [small, medium, large]
  place: storeroom
  places: [Basement, Annex, Loading Dock]
approval:
  noun: budget request
  prices: {diorama restoration: 7500, humidity loggers: 640, summer dig: 9000, wall text translation: 850,
    radiocarbon dating: 600, touchscreen kiosk: 3200, opening reception: 2400, street banners: 1300,
    courier travel: 1700, pest treatment: 950}
  levels: [department head, deputy director, board chair]
hierarchy:
  noun: department
  tree:
    Research: [Paleontology, Zoology, Geology]
    Public Engagement: [Education, Exhibitions, Guest Services]
    Advancement: [Fundraising, Communications]
