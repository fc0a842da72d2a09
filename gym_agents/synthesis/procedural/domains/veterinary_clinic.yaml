business: a veterinary clinic
person: client
worker: team member
roles: [veterinarian, surgical technician, kennel attendant, groomer, receptionist, animal behaviorist]
orders:
  noun: order
  item: product
  prices: {flea collar: 58, dental chew: 3, ear cleaner: 16, oatmeal shampoo: 14, nail clipper: 12, slow feeder: 18,
    tick remover: 6, scratching post: 35, hairball gel: 11, paw balm: 10, slicker brush: 15, litter scoop: 5,
    calming diffuser: 29, pill dispenser: 7}
ledger: {noun: account, kinds: [emergency savings, boarding, daycare, pharmacy]}
booking:
  noun: course
  titles: [Puppy Manners, Pet First Aid, Kitten Care, Leash Walking, Senior Dog Health, Rabbit Handling]
  venue: space
  venues: [Training Yard, Education Suite, Play Barn]
subscription:
  noun: membership
  services: [canine wellness, feline wellness, parasite prevention, grooming]
  tiers: [Starter, Preferred, Lifetime]
  extras: [house calls, after-hours advice, pet taxi service, second pet coverage]
  monthly_price: 32
shipment:
  noun: package
  contents: [kidney diet food, heartworm tablets, insulin, joint supplements, eye drops, thyroid medication,
    engraved ID tag, health certificate, probiotic powder, DNA test kit]
loans:
  noun: loan
  item: aid
  names: [travel crate, dog wheelchair, car ramp, glucose meter, humane trap, heating pad, nebulizer, whelping box,
    kitten scale, exercise pen, oxygen cage, pet stroller]
billing:
  noun: invoice
  prices: {spay surgery: 420, rabies shot: 32, blood panel: 165, hip X-ray: 240, teeth cleaning: 550, microchipping: 55,
    overnight stay: 310, allergy testing: 280}
stock:
  noun: supply
  names: [recovery cone, muzzle, leg splint, harness, surgical suit, protective boot, cooling vest, support sling,
    anesthesia mask, pressure cuff]
  variant: size
  variants: [toy, small, medium, giant]
  place: cabinet
  places: [Treatment Room, Surgery Prep, Isolation Ward]
approval:
  noun: spending request
  prices: {ultrasound probe: 3400, exam table: 1900, infusion pump: 980, license renewal: 300, otoscope: 420,
    vaccine refrigerator: 1500, kennel doors: 1200, cardiology conference: 850, scrubs: 110, adoption day banner: 160}
  levels: [head technician, hospital manager, medical director]
