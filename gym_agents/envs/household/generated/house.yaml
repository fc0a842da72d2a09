# Receptacles that have a door, a lid or a front to pull.
openable: [cabinet, chest, cupboard, drawer, fridge, microwave, safe, wardrobe]
# Things are "in" these and the openable ones, and "on" the rest.
hollow: [bathtub, basket, bin, hamper, sink]
treatments: {sink: clean, microwave: heat, fridge: cool}
# These take anything that can be carried.
surfaces: [bench, coffeetable, counter, desk, diningtable, dresser, nightstand, shelf, sidetable]
knives: [knife, cleaver]
lamps: [desklamp, floorlamp, lantern]

# Each group of things says what can be done to them, and where they belong besides the surfaces.
things:
  - kinds: [apple, bread, carrot, onion, pear, pepper, potato, tomato]
    allows: [clean, heat, cool, slice]
    places: [fridge, microwave, sink, basket, bin]
  - kinds: [cucumber, lemon, lettuce, melon, orange]
    allows: [clean, cool, slice]
    places: [fridge, sink, basket, bin]
  - kinds: [dumpling, egg, muffin, pie]
    allows: [heat, cool]
    places: [fridge, microwave, cupboard, bin]
  - kinds: [bowl, cup, jug, mug, plate]
    allows: [clean, heat, cool]
    places: [cabinet, cupboard, fridge, microwave, sink, rack]
  - kinds: [kettle, pan, pot]
    allows: [clean, cool]
    places: [cabinet, cupboard, fridge, sink, burner, rack]
  - kinds: [cleaver, fork, knife, ladle, spatula, spoon, whisk]
    allows: [clean]
    places: [drawer, sink, rack]
  - kinds: [bottle, jar]
    allows: [cool]
    places: [cabinet, cupboard, fridge, bin]
  - kinds: [napkin, saltshaker, teabag, timer]
    places: [cabinet, cupboard, drawer]
  - kinds: [cloth, sponge, soap]
    allows: [clean]
    places: [cabinet, drawer, sink, bathtub, basket, bin]
  - kinds: [brush, comb, razor, toothbrush]
    allows: [clean]
    places: [cabinet, drawer, sink, basket]
  - kinds: [candle, lotion, shampoo, toothpaste, toiletroll]
    places: [cabinet, drawer, toilet, basket, bin]
  - kinds: [towel, bathrobe]
    places: [cabinet, rail, hamper, bathtub]
  - kinds: [coin, key, necklace, passport, ring, wallet, watch]
    places: [drawer, safe, chest, sofa, armchair]
  - kinds: [book, camera, laptop, letter, magazine, notebook, phone, remote]
    places: [cabinet, drawer, chest, bed, sofa, armchair]
  - kinds: [eraser, pen, pencil, ticket]
    places: [drawer, basket, bin]
  - kinds: [clock, figurine, photo, vase]
    places: [cabinet, chest, safe, mantel]
  - kinds: [blanket, cushion, hat, scarf, umbrella]
    places: [chest, wardrobe, bed, sofa, armchair, hamper]

# `furniture` has the least and the most of each receptacle, and `count` those of the things lying about.
rooms:
  kitchen:
    tasks: [PLACE, CLEAN, HEAT, COOL, TWO]
    count: [30, 60]
    furniture: {cabinet: [2, 16], drawer: [2, 12], cupboard: [0, 3], counter: [1, 4], shelf: [0, 4], burner: [2, 4],
      diningtable: [0, 1], rack: [0, 2], basket: [0, 1], bin: [1, 1], sink: [1, 2], fridge: [1, 1], microwave: [1, 1]}
    things: [apple, bread, carrot, onion, pear, pepper, potato, tomato, cucumber, lemon, lettuce, melon, orange,
      dumpling, egg, muffin, pie, bowl, cup, jug, mug, plate, kettle, pan, pot, cleaver, fork, knife, ladle,
      spatula, spoon, whisk, bottle, jar, napkin, saltshaker, teabag, timer, cloth, sponge]
  bedroom:
    tasks: [PLACE, TWO, LIGHT]
    count: [19, 30]
    furniture: {drawer: [2, 10], shelf: [1, 6], bed: [1, 2], desk: [0, 2], nightstand: [1, 2], dresser: [0, 1],
      wardrobe: [1, 2], chest: [0, 1], safe: [0, 1], armchair: [0, 1], hamper: [0, 1], bin: [1, 1]}
    things: [coin, key, necklace, passport, ring, wallet, watch, book, camera, laptop, letter, notebook, phone,
      eraser, pen, pencil, clock, photo, blanket, cushion, hat, scarf, mug, comb]
  bathroom:
    tasks: [PLACE, CLEAN, TWO]
    count: [11, 20]
    furniture: {cabinet: [1, 5], drawer: [1, 5], shelf: [0, 3], counter: [1, 2], rail: [1, 3], sink: [1, 2],
      toilet: [1, 1], bathtub: [0, 1], bench: [0, 1], basket: [0, 1], hamper: [0, 1], bin: [1, 1]}
    things: [cloth, sponge, soap, brush, comb, razor, toothbrush, candle, lotion, shampoo, toothpaste,
      toiletroll, towel, bathrobe, cup, ring]
  living room:
    tasks: [PLACE, TWO, LIGHT]
    count: [17, 30]
    furniture: {drawer: [2, 8], shelf: [1, 9], cabinet: [1, 6], sofa: [1, 2], armchair: [0, 2], coffeetable: [1, 2],
      sidetable: [1, 3], diningtable: [0, 1], mantel: [0, 1], chest: [0, 1], safe: [0, 1], bin: [1, 1]}
    things: [coin, key, wallet, watch, book, camera, laptop, letter, magazine, phone, remote, pen, ticket, clock,
      figurine, photo, vase, blanket, cushion, umbrella, candle, bowl, plate]
