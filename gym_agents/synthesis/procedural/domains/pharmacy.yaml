business: a neighborhood pharmacy
person: patient
worker: staff member
roles: [lead pharmacist, dispensing technician, immunizer, delivery driver, cashier, compounding specialist]
tickets:
  noun: inquiry
  subjects: [delayed refill, rejected insurance, generic substitute, short pill count, product recall, childproof cap,
    copay increase, vacation supply, smudged label, vaccine record, prior authorization, expired coupon]
orders:
  noun: order
  item: product
  prices: {digital thermometer: 12, pill organizer: 7, saline spray: 6, first aid kit: 22, ice pack: 8, cough syrup: 11,
    sunscreen: 13, hand sanitizer: 4, pregnancy test: 14, elastic bandage: 6, antacid: 9, heating pad: 28,
    multivitamin: 16, sharps container: 10}
ledger: {noun: card, kinds: [health savings, rewards, gift, flexible spending]}
booking:
  noun: clinic
  titles: [Flu Shot, Travel Health, Quit Smoking, Cholesterol Screening, Diabetes Care, Shingles Vaccine]
  venue: room
  venues: [Consultation Suite, Wellness Corner, Community Annex]
subscription:
  noun: membership
  services: [automatic refill, dose packaging, prescription discount, vitamin club]
  tiers: [Individual, Couple, Family]
  extras: [same-day delivery, text reminders, pharmacist check-ins, large-print labels]
  monthly_price: 10
shipment:
  noun: delivery
  contents: [inhaler, insulin pens, antibiotics, test strips, eye drops, thyroid tablets, baby formula,
    nicotine patches, wound dressings, hearing aid batteries]
loans:
  noun: rental
  item: aid
  names: [wheelchair, knee scooter, breast pump, nebulizer, rolling walker, shower bench, hospital bed, quad cane,
    baby scale, blood pressure monitor, overbed table, portable ramp]
billing:
  noun: bill
  prices: {compounded cream: 85, typhoid shot: 130, strep test: 40, medication review: 60, specialty drug copay: 150,
    custom insoles: 190, ostomy supplies: 120, ear piercing: 45}
stock:
  noun: support
  names: [wrist splint, knee brace, ankle wrap, arm sling, compression stocking, back belt, neck collar, walking boot,
    elbow sleeve, posture corrector]
  variant: size
  variants: [small, medium, large]
  place: branch
  places: [Medical Plaza, Town Square, Southgate]
