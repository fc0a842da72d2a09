business: a dental clinic
person: patient
worker: clinician
roles: [hygienist, orthodontist, oral surgeon, chairside assistant, periodontist, lead dentist]
tickets:
  noun: concern
  subjects: [loose filling, sore gums, poking wire, chipped veneer, cold sensitivity, insurance denial, jaw pain,
    lingering numbness, latex allergy, uneven bite, long wait, treatment estimate]
orders:
  noun: order
  item: product
  prices: {electric toothbrush: 79, water flosser: 65, fluoride rinse: 11, tongue scraper: 6, whitening pen: 24,
    interdental brush: 5, travel kit: 14, denture bath: 8, floss threader: 4, dry mouth spray: 10,
    sensitive toothpaste: 9, orthodontic wax: 3, brushing timer: 7, teething ring: 8}
ledger: {noun: account, kinds: [prepaid treatment, family, orthodontic, cosmetic]}
subscription:
  noun: membership
  services: [preventive care, gum therapy, teeth whitening, implant maintenance]
  tiers: [Basic, Enhanced, Comprehensive]
  extras: [emergency visits, evening appointments, video consultations, sedation coverage]
  monthly_price: 25
shipment:
  noun: parcel
  contents: [clear aligners, night guard, retainer, partial denture, bleaching trays, impression kit, X-ray copies,
    sports mouthpiece, snoring appliance, elastic bands]
billing:
  noun: statement
  prices: {root canal: 1100, porcelain crown: 1300, wisdom tooth extraction: 450, routine cleaning: 120,
    new patient exam: 95, molar sealants: 160, bone graft: 700, missed appointment: 50}
stock:
  noun: consumable
  names: [nitrile glove, face mask, isolation gown, sterilization pouch, bite block, cheek retractor, cotton roll,
    prophy cup, scrub cap, suction tip]
  variant: size
  variants: [small, medium, large]
  place: office
  places: [Midtown, Elm Park, Bayside]
approval:
  noun: equipment request
  prices: {autoclave: 5200, curing light: 650, intraoral camera: 1400, ultrasonic scaler: 1100, magnifying loupes: 1300,
    saddle stool: 480, high-speed handpiece: 850, air compressor: 3900, apex locator: 720, lead apron: 210}
  levels: [practice manager, clinical director, senior partner]
hierarchy:
  noun: unit
  tree:
    General Dentistry: [Hygiene, Restorative, Pediatrics]
    Specialty Care: [Endodontics, Oral Surgery, Prosthodontics]
    Clinical Support: [Imaging, Sterilization]
