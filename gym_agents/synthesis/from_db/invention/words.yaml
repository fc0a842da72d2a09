# Words that invented rows are made of.
first_names: [Aisha, Alan, Amara, Andre, Anika, Bruno, Camille, Carlos, Chloe, Daniel, Deepa, Elena, Emeka, Erik,
  Fatima, Felix, Grace, Hana, Hugo, Ines, Isaac, Jamal, Jonas, Julia, Kenji, Lara, Leon, Lucia, Marco, Maya, Mei,
  Nadia, Noah, Olga, Omar, Paula, Priya, Rafael, Rosa, Samir, Sofia, Tariq, Tessa, Victor, Wendy, Yara, Yusuf, Zoe]
last_names: [Abbott, Adeyemi, Alvarez, Barros, Becker, Brennan, Castillo, Chandra, Costa, Dahl, Dubois, Eriksen,
  Farouk, Fischer, Gallo, Haddad, Holm, Ibarra, Ito, Jansen, Kaplan, Kimura, Kowalski, Larsen, Lindqvist, Mbeki,
  Moreau, Nakamura, Novak, Okafor, Olsen, Petrov, Quinn, Rahman, Reyes, Rossi, Sandoval, Schmidt, Silva, Tanaka,
  Thorne, Usman, Vargas, Vogel, Walsh, Weber, Xu, Yilmaz, Young, Zielinski]
places: [Ashford, Bayview, Brookside, Cedar Hill, Clearwater, Eastgate, Elmwood, Fairview, Foxhollow, Glenwood,
  Granite Bay, Harborside, Highfield, Ironbridge, Juniper, Kingsford, Lakeside, Larkspur, Maple Grove, Meadowbank,
  Millbrook, Northgate, Oakdale, Pinecrest, Quarry Hill, Redwood, Riverside, Rosemont, Sandy Point, Silverton,
  Southbank, Stonehaven, Thornbury, Upton, Valleyview, Westbrook, Whitecliff, Willowmere, Woodhaven, Yarrow]
streets: [Alder, Birch, Canal, Chapel, Cherry, Harbor, Hawthorn, Linden, Market, Mill, Orchard, Station, Walnut]
street_kinds: [Street, Avenue, Road, Lane]
countries: [Argentina, Australia, Austria, Belgium, Brazil, Canada, Chile, Denmark, Egypt, Finland, France, Germany,
  Ghana, India, Ireland, Italy, Japan, Kenya, Mexico, Norway, Peru, Poland, Portugal, Spain, Sweden, Vietnam]
states: [AZ, CA, CO, FL, GA, IL, MA, MI, NC, NY, OH, PA, TX, WA]
languages: [Arabic, Danish, Dutch, English, French, German, Hindi, Italian, Japanese, Korean, Polish, Spanish]
trades: [Trading, Supplies, Logistics, Foods, Industries, Partners, Works, Imports, Systems, Outfitters]
materials: [Bamboo, Brass, Canvas, Cedar, Ceramic, Copper, Cotton, Glass, Leather, Linen, Marble, Oak, Steel, Wool]
goods: [Basket, Bench, Blanket, Bottle, Bowl, Clock, Desk, Frame, Hook, Kettle, Lamp, Mirror, Mug, Planter, Shelf,
  Stool, Tray, Vase]
moods: [Autumn, Broken, Distant, Electric, Golden, Hidden, Hollow, Last, Midnight, Northern, Quiet, Restless,
  Scarlet, Silent, Summer, Velvet, Wandering, Winter]
things: [Bridge, Compass, Garden, Harbor, Horizon, Island, Journey, Lantern, Letter, Mirror, Orchard, Promise,
  River, Signal, Station, Tide, Valley, Voyage]
departments: [Accounting, Compliance, Design, Engineering, Facilities, Finance, Legal, Logistics, Marketing,
  Operations, Payroll, Purchasing, Quality, Recruiting, Research, Sales, Security, Support, Training, Treasury]
roles: [Analyst, Assistant, Clerk, Coordinator, Director, Manager, Specialist]
groups: [Basic, Budget, Classic, Compact, Deluxe, Everyday, Express, Family, Festive, Heritage, Modern, Outdoor,
  Premium, Professional, Seasonal, Specialty, Standard, Starter, Travel, Vintage]
statuses: [pending, approved, completed, cancelled]
remarks: [Checked at the last review, Follow up next quarter, Handle with care, Imported from the old system,
  No issues so far, Popular in spring, Priority account, Waiting for paperwork]
currencies: [USD, EUR, GBP, CAD, AUD, CHF]
