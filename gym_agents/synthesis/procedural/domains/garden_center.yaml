business: a garden center
person: customer
worker: employee
roles: [head grower, landscape designer, arborist, florist, cashier, yard supervisor]
orders:
  noun: order
  item: plant
  prices: {Japanese maple: 120, lavender: 12, boxwood: 35, climbing rose: 38, hydrangea: 42, hosta: 15, lemon tree: 65,
    Boston fern: 22, tomato seedling: 4, blueberry bush: 28, peony: 32, snake plant: 26, clematis: 24, orchid: 30}
ledger: {noun: card, kinds: [gift, rewards, landscaper, cafe]}
booking:
  noun: workshop
  titles: [Winter Pruning, Seed Starting, Composting, Bonsai, Wreath Making, Pollinator Gardens]
  venue: space
  venues: [Potting Shed, Palm House, Orchard Pavilion]
subscription:
  noun: contract
  services: [lawn care, hedge trimming, weeding, pond upkeep]
  tiers: [Patio, Backyard, Estate]
  extras: [green waste removal, organic treatments, weekend visits, storm cleanup]
  monthly_price: 45
shipment:
  noun: delivery
  contents: [cedar mulch, topsoil, tulip bulbs, sod, flagstones, greenhouse kit, birdbath, firewood, pea gravel,
    rain barrel]
loans:
  noun: rental
  item: machine
  names: [rototiller, core aerator, wood chipper, leaf blower, stump grinder, log splitter, pole saw, post hole auger,
    dethatcher, pressure washer, brush mower, plate compactor]
billing:
  noun: invoice
  prices: {tree planting: 240, soil test: 35, landscape plan: 600, sprinkler installation: 2800, wedding flowers: 1400,
    raised bed build: 380, repotting: 25, holiday lighting: 520}
stock:
  noun: container
  names: [window box, hanging basket, urn, trough, saucer, strawberry jar, herb pot, wall planter, bulb bowl,
    watering can]
  variant: color
  variants: [terracotta, charcoal, sage, cream]
  place: yard
  places: [Front, Creekside, Wholesale]
hierarchy:
  noun: section
  tree:
    Nursery: [Propagation, Perennials, Trees and Shrubs]
    Shop: [Houseplants, Checkout]
    Landscaping: [Design, Hardscape, Irrigation]
