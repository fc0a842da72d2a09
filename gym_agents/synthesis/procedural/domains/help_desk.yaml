business: a corporate IT help desk
person: user
worker: technician
roles: [systems administrator, security analyst, network engineer, asset coordinator, shift lead, database specialist]
tickets:
  noun: incident
  subjects: [expired password, VPN timeout, full mailbox, phishing message, blue screen, offline printer,
    deleted spreadsheet, calendar sync, failed update, shared drive access, swollen battery, choppy video calls]
orders:
  noun: requisition
  item: peripheral
  prices: {wireless mouse: 28, ergonomic keyboard: 85, headset: 95, webcam: 70, docking station: 190, monitor arm: 110,
    privacy filter: 45, USB hub: 32, laptop stand: 40, wrist rest: 15, external drive: 90, trackball: 60,
    numeric keypad: 22, smart card reader: 25}
booking:
  noun: training
  titles: [Security Awareness, Spreadsheet Formulas, Remote Work Setup, Data Privacy, Slide Design, Workflow Automation]
  venue: room
  venues: [Computer Lab, Innovation Hub, Executive Briefing]
subscription:
  noun: license
  services: [diagramming, video meeting, PDF editor, project tracker, analytics]
  tiers: [Basic, Professional, Enterprise]
  extras: [cloud storage, offline access, audit logging, vendor support]
  monthly_price: 12
shipment:
  noun: shipment
  contents: [replacement laptop, work phone, security key, second monitor, onboarding kit, toner cartridges, ID badge,
    home router, memory upgrade, return box]
loans:
  noun: checkout
  item: asset
  names: [travel notebook, tablet, projector, mobile hotspot, conference speaker, barcode scanner, label printer,
    document camera, DVD drive, presentation remote, power bank, mobile workstation]
stock:
  noun: cable
  names: [Ethernet cord, HDMI lead, power cord, fiber jumper, USB extension, audio lead, serial lead, printer cord,
    VGA lead, telephone cord]
  variant: length
  variants: [three-foot, six-foot, ten-foot]
  place: closet
  places: [Headquarters, Data Center, West Campus]
approval:
  noun: spend request
  prices: {firewall appliance: 4200, rack server: 6800, backup tapes: 540, penetration test: 9500, domain renewal: 60,
    certification exam: 390, wireless access points: 1600, drive shredding: 350, cooling unit: 2700, crimping kit: 90}
  levels: [service desk manager, IT director, chief information officer]
hierarchy:
  noun: team
  tree:
    Support: [First Line, Deskside, Audiovisual]
    Infrastructure: [Networks, Servers, Cloud]
    Security: [Identity, Threat Response]
