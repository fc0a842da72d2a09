business: a repertory theater
person: patron
worker: company member
roles: [stage manager, head usher, lighting designer, wardrobe supervisor, dramaturg, box office clerk]
tickets:
  noun: complaint
  subjects: [obstructed view, canceled matinee, muffled sound, chilly balcony, strobe effects, handling fee,
    lost coat, rude usher, late start, missing captions, broken armrest, restroom line]
orders:
  noun: preorder
  item: refreshment
  prices: {glass of prosecco: 13, gin and tonic: 14, pale ale: 9, ginger beer: 5, sparkling water: 4, espresso: 4,
    hot cider: 6, cheese board: 18, soft pretzel: 6, fudge brownie: 5, ice cream cup: 6, popcorn: 7, lemon tart: 7,
    hummus plate: 11}
ledger: {noun: account, kinds: [ticket credit, bar, gift, group sales]}
booking:
  noun: performance
  titles: [Hamlet, Twelfth Night, Uncle Vanya, Hedda Gabler, Tartuffe, Antigone, Pygmalion]
  venue: auditorium
  venues: [Main Stage, Black Box, Courtyard]
subscription:
  noun: subscription
  services: [drama series, musical series, comedy night, family show]
  tiers: [Balcony, Mezzanine, Orchestra]
  extras: [free exchanges, valet parking, lounge access, cast talkbacks]
  monthly_price: 24
loans:
  noun: rental
  item: prop
  names: [throne, rapier, candelabra, gramophone, steamer trunk, rotary telephone, plaster skull, chaise longue,
    typewriter, lace parasol, birdcage, street lamp]
billing:
  noun: invoice
  prices: {rehearsal space: 180, youth acting camp: 425, playbill ad: 350, gala table: 2000, seat dedication: 500,
    school workshop: 300, backstage tour: 120, private reception: 1400}
stock:
  noun: costume
  names: [cloak, tailcoat, ball gown, doublet, waistcoat, top hat, corset, petticoat, tunic, military jacket]
  variant: color
  variants: [crimson, black, ivory, emerald]
  place: storeroom
  places: [Understage, Attic, Canal Street]
approval:
  noun: expense request
  prices: {set lumber: 1600, fog machine: 480, script royalties: 2800, piano tuning: 160, wigs: 720, dialect coach: 900,
    wireless microphones: 2200, poster printing: 390, rigging inspection: 1100, opening night flowers: 140}
  levels: [production manager, general manager, artistic director]
hierarchy:
  noun: department
  tree:
    Production: [Scenery, Electrics, Wardrobe]
    Front of House: [Box Office, Concessions]
    Artistic: [Casting, Literary, Education]
