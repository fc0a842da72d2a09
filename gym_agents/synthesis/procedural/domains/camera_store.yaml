business: a camera store
person: photographer
worker: associate
roles: [repair technician, lab operator, used gear buyer, video specialist, rental coordinator, sales lead]
tickets:
  noun: repair
  subjects: [stuck shutter, sensor dust, hunting autofocus, cracked screen, lens fungus, light leak, oily aperture,
    corroded contacts, loose hot shoe, foggy viewfinder, stiff zoom ring, jammed rewind crank]
orders:
  noun: order
  item: product
  prices: {memory card: 35, spare battery: 65, polarizing filter: 70, lens hood: 28, air blower: 12, cable release: 25,
    roll of film: 14, disposable camera: 20, gray card: 10, photo album: 30, tabletop tripod: 32, flash diffuser: 18,
    cleaning kit: 16, quick-release plate: 22}
ledger: {noun: account, kinds: [trade-in, consignment, lab credit, rewards]}
booking:
  noun: photo walk
  titles: [Night Sky, Street Portraits, Autumn Colors, Shorebirds, Architecture, Golden Hour]
  venue: meeting spot
  venues: [Ferry Landing, Botanical Garden, Clock Tower]
subscription:
  noun: membership
  services: [film developing, darkroom, studio time, print club]
  tiers: [Hobbyist, Enthusiast, Professional]
  extras: [cloud backup, priority service, portfolio reviews, locker storage]
  monthly_price: 19
shipment:
  noun: package
  contents: [developed negatives, framed enlargement, used rangefinder, wedding prints, digitized slides, binoculars,
    seamless backdrop, inkjet printer, darkroom chemicals, underwater housing]
loans:
  noun: rental
  item: kit
  names: [telephoto lens, mirrorless body, macro lens, cinema camera, gimbal, studio strobe, shotgun microphone, drone,
    LED panel, motorized slider, fisheye lens, field monitor]
stock:
  noun: accessory
  names: [neck strap, shoulder bag, backpack, half case, lens pouch, wrist loop, rain cover, filter wallet, thumb grip,
    holster]
  variant: color
  variants: [black, tan, olive]
  place: branch
  places: [Arts District, Old Town, Galleria]
approval:
  noun: purchase request
  prices: {negative scanner: 4200, display cabinet: 1300, estate collection: 3500, shutter tester: 900,
    demo units: 5200, contest prizes: 600, passport photo booth: 2800, security tags: 240, expo stand: 1800,
    mat cutter: 480}
  levels: [floor manager, head buyer, owner]
hierarchy:
  noun: department
  tree:
    Retail: [New Equipment, Pre-Owned, Online Sales]
    Photo Lab: [Processing, Printing, Framing]
    Pro Services: [Rental Desk, Workbench]
