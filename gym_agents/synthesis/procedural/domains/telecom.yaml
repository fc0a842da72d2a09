business: a phone and internet provider
person: subscriber
worker: technician
roles: [field installer, network engineer, fiber splicer, tower climber, dispatch coordinator, support specialist]
tickets:
  noun: trouble ticket
  subjects: [dropped calls, slow downloads, missing dial tone, frozen TV picture, voicemail lockout, roaming charge,
    failed number port, downed cable, weak signal, undelivered texts, blinking modem light, spam robocalls]
orders:
  noun: order
  item: accessory
  prices: {screen protector: 25, wall charger: 22, rugged case: 45, car mount: 30, power bank: 40, Ethernet cable: 12,
    voice remote: 20, mesh extender: 99, coax splitter: 8, Bluetooth speaker: 60, stylus: 29, memory card: 24,
    cordless handset: 38, surge strip: 18}
ledger: {noun: wallet, kinds: [prepaid, roaming, international calling, app store]}
subscription:
  noun: contract
  services: [home internet, mobile, cable TV, landline]
  tiers: [Lite, Everyday, Unlimited]
  extras: [equipment protection, parental controls, premium support, price lock]
  monthly_price: 35
shipment:
  noun: package
  contents: [SIM card, new smartphone, set-top box, self-install kit, replacement router, smartwatch, trade-in mailer,
    repaired tablet, video doorbell, wireless earbuds]
loans:
  noun: loan
  item: device
  names: [courtesy phone, travel hotspot, signal booster, satellite messenger, backup battery, cellular modem,
    indoor antenna, conference speaker, powerline adapter, streaming stick, captioned telephone, network tester]
billing:
  noun: bill
  prices: {fiber installation: 99, line activation: 35, data overage: 30, early termination: 180, service visit: 75,
    unreturned equipment: 150, pay-per-view fight: 70, number change: 15}
stock:
  noun: part
  names: [wall plate, patch cord, keystone jack, cable clip, junction box, surface raceway, power supply,
    mounting bracket, wall grommet, drop wire]
  variant: color
  variants: [white, black, gray]
  place: depot
  places: [North County, Metro, Valley]
hierarchy:
  noun: unit
  tree:
    Field Operations: [Home Installs, Line Repair, Construction]
    Network: [Core Routing, Radio Access]
    Customer Care: [Technical Support, Retention]
