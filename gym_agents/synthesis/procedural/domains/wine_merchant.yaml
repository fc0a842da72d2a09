business: a wine merchant
person: client
worker: employee
roles: [sommelier, cellar master, import buyer, trade representative, tasting host, delivery driver]
orders:
  noun: order
  item: wine
  prices: {Pinot Noir: 32, Chablis: 36, Rioja Reserva: 27, Barolo: 68, Malbec: 18, Prosecco: 16, Sancerre: 34,
    Chianti Classico: 25, dry Riesling: 21, tawny port: 38, Zinfandel: 24, Champagne: 58, Vinho Verde: 12, Shiraz: 22}
ledger: {noun: account, kinds: [house, futures, auction, gift]}
booking:
  noun: tasting
  titles: [Bordeaux Vintages, Natural Wines, Cheese Pairing, Italian Reds, Sherry and Tapas, Holiday Bubbles]
  venue: room
  venues: [Barrel Vault, Vine Terrace, Upstairs Salon]
subscription:
  noun: membership
  services: [red wine, white wine, sparkling, organic]
  tiers: [Explorer, Connoisseur, Collector]
  extras: [gift wrapping, chilled shipping, artisan cheese, sommelier advice]
  monthly_price: 45
shipment:
  noun: delivery
  contents: [mixed dozen, Burgundy allocation, birthday magnum, holiday hamper, wedding wine, vintage Madeira,
    cellar rack, dessert wines, auction lot, summer sampler]
loans:
  noun: rental
  item: party item
  names: [crystal decanter, ice tub, punch bowl, portable bar, crate of flutes, spittoon, cocktail table, serving tray,
    ceremonial saber, beverage fridge, keg tap, chalkboard easel]
stock:
  noun: bottling
  names: [Merlot, Chardonnay, Cabernet Franc, Sauvignon Blanc, Grenache, Cava, Beaujolais, Viognier, Tempranillo,
    Pinot Grigio]
  variant: format
  variants: [half-bottle, standard, magnum]
  place: cellar
  places: [Market Street, Dockside, Hillside]
approval:
  noun: expense claim
  prices: {vineyard visit: 1800, diploma course: 1400, supplier dinner: 320, trade fair pass: 180, sample bottles: 240,
    customs fee: 150, van fuel: 75, stemware: 290, shelf tags: 60, magazine subscription: 85}
  levels: [shop manager, finance lead, proprietor]
hierarchy:
  noun: team
  tree:
    Sales: [Shop Floor, Restaurant Trade, Private Collectors]
    Buying: [Europe, Americas, Australasia]
    Operations: [Warehouse, Dispatch]
