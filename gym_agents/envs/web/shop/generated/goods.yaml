# What the generated shop sells.
#
# An attribute is [what a product that has it says, what one that lacks it may say, how a shopper may put it].
# The second line shares words with the attribute, so that a search alone cannot tell the two apart.
# A kind is [its usual price, what it is for, options that replace the aisle's]. No two kinds share a word.
brands: [Alderfen, Brightmoor, Calloway Row, Dunmere, Elmwick, Fernhollow, Glenvarra, Harrowby, Ivoryn, Juniper Lane,
  Kestrelle, Larkspire, Marlowen, Norvane, Oakhaven, Pellory, Quillon, Rowanmere, Saltmarsh, Thistlewood, Ulvern,
  Verrano, Wrenfield, Yarrowby, Zephyra, Ashcombe, Belvoire, Corvane, Davenmoor, Estwyn]
lines: [Classic, Everyday, Essential, Signature, Studio, Heritage, Metro, Coastal, Summit, Nova, Aria, Atlas, Terra,
  Breeze, Harbor, Luna, Prime, Select, Vista, Willow, Origin, Ember, Drift, Meadow]
openings:
  - "The {line} {kind} from {brand}, made for {use}."
  - "{brand} designed the {line} range with {use} in mind."
  - "A customer favorite for {use}, back in stock."
  - "Meet {line}: {brand}'s take on the {kind}, for {use}."
closings:
  - Returns are accepted for 30 days.
  - Covered by a one-year warranty.
  - Ships within two working days.
  - Arrives boxed and ready to give.
  - Every order is checked before it leaves the warehouse.
reviews:
  5: [Exactly as described. I would buy it again., Better than I expected for the money., My second order. No complaints at all.]
  4: [Good quality and quick delivery., Does the job well. The packaging could be better., Happy with it after a month of use.]
  3: ["Fine, but nothing special.", Looks a little different from the picture., Decent. Delivery took a while.]
  2: [Mine arrived scuffed and had to be exchanged., Not for me. The return was easy.]
requests:
  - "I'm looking for {item}."
  - "I need {item}."
  - "Find me {item}."
  - "I would like to buy {item}."
  - "Please order {item}."
  - "Can you get me {item}?"
budgets:
  - "The price must be lower than {cap} dollars."
  - "Keep it under {cap} dollars."
  - "I can spend up to {cap} dollars."
  - "My budget is {cap} dollars."
# Each wish has a sentence of its own, so that a "no" in one cannot be read into the next.
wishes:
  one: ["It should {also}{wish}.", "It {also}has to {wish}.", "I {also}want it to {wish}."]
  pair: ["They should {also}{wish}.", "They {also}have to {wish}.", "I {also}want them to {wish}."]
# These attributes follow "with" when a request names them. The others go before the noun.
parts: [a rubber sole, arch support, memory foam, a wide toe box, a formula for sensitive skin, hyaluronic acid,
  shea butter, argan oil, tea tree, fast charging, deep bass, long battery life, voice control, a carrying case,
  multipoint pairing, easy assembly, a steel frame, a storage drawer, adjustable feet, cable management, a glass lid,
  a stay cool handle, a pour spout, a laptop sleeve, a lockable zipper, a shoe compartment, reflective trim]
options:
  color: ["in {}", [black, white, navy, gray, olive, burgundy, teal, beige, coral, mustard, plum, brown]]
  clothing size: ["in size {}", [x-small, small, medium, large, x-large, xx-large]]
  shoe size: ["in size {}", ["6", "7", "7.5", "8", "8.5", "9", "9.5", "10", "11", "12"]]
  bed size: ["in {} size", [twin, full, queen, king, california king]]
  throw size: ["in the {} size", [40 x 50 inch, 50 x 60 inch, 60 x 80 inch, 90 x 90 inch]]
  bottle size: ["in the {} size", [2 fl oz, 4 fl oz, 8 fl oz, 12 fl oz, 16 fl oz]]
  bag size: ["in the {} size", [4 ounce, 8 ounce, 12 ounce, 1 pound, 2 pound]]
  scent: ["in the {} scent", [lavender, coconut, rose, citrus, cedar, eucalyptus, jasmine, sandalwood]]
  flavor: ["in the {} flavor", [vanilla, chocolate, cinnamon, maple, caramel, hazelnut, cherry, ginger]]
  quantity: ["as a {}", [single pack, pack of 2, pack of 3, pack of 6, pack of 12]]
  finish: ["in the {} finish", [walnut, oak, espresso, white, black, gray, birch]]
  width: ["{} wide", [24 inches, 30 inches, 36 inches, 42 inches, 48 inches]]
  capacity: ["in the {} size", [1 quart, 2 quart, 3 quart, 5 quart, 7 quart]]
  volume: ["in the {} size", [15 liter, 20 liter, 30 liter, 40 liter, 55 liter]]
  style: ["in the {} style", [standard, travel bundle, gift set, starter kit]]
aisles:
  - department: Clothing
    picture: shirt
    options: [color, clothing size]
    kinds:
      t-shirt: [18, warm days and easy layering]
      hoodie: [42, cool evenings and slow weekends]
      cardigan: [48, the office and the weekend alike]
      rain jacket: [68, commutes in changeable weather]
      summer dress: [45, garden parties and holidays]
    attributes:
      machine washable: [Machine washable on a cold cycle., "Wash by hand only, never in a machine.", be fine to put in the washing machine]
      organic cotton: [Cut from certified organic cotton., Cut from a conventional cotton and polyester mix., be made of cotton that was grown organically]
      slim fit: [A slim fit that follows the body., "A roomy fit, so size down for a slim look.", have a slim cut]
      long sleeve: [Long sleeve design with neat cuffs., A short sleeve for long hot days., have long sleeves]
      quick drying: [Quick drying fabric sheds moisture., Allow a full day for drying., dry quickly]
      wrinkle resistant: [Wrinkle resistant straight out of a suitcase., Iron on low to remove any wrinkle., resist wrinkles]
      tagless: [A tagless collar that never scratches., The care tag is sewn into the collar., have no tag in the collar]
      sun protective: [Sun protective weave rated UPF 50., The open weave lets sun through., protect me from the sun]
  - department: Shoes
    picture: shoe
    options: [color, shoe size]
    kinds:
      pair of sneakers: [58, long days around town]
      pair of hiking boots: [92, rough trails and steep paths]
      pair of sandals: [34, the beach and the boardwalk]
      pair of loafers: [66, work and dinners out]
    attributes:
      rubber sole: [A rubber sole that wears slowly., "The sole is light EVA, with no rubber.", have soles made of rubber]
      arch support: [Contoured arch support for all-day wear., A flat footbed with no support under the arch., support my arches]
      memory foam: [A memory foam insole shapes itself to the foot., A firm cork insole instead of foam., be cushioned with memory foam]
      non slip: [Non slip tread holds on wet floors., The smooth tread may slip on wet floors., keep their grip on wet floors]
      waterproof: [A waterproof upper with sealed seams., Keep away from water and dry if splashed., keep water out]
      wide toe box: [A wide toe box lets toes spread., The toe is tapered and may pinch wide feet., be wide at the toes]
      genuine leather: [Made of genuine leather that softens with age., Made of a synthetic with the look of leather., be made of real leather]
      lightweight: [Lightweight enough to forget that you have them on., A solid build with some weight to it., be light in weight]
  - department: Skin Care
    picture: jar
    options: [scent, bottle size]
    kinds:
      body lotion: [14, softer skin after a shower]
      face cleanser: [16, the morning and evening routine]
      hand cream: [11, hard-working hands]
      night serum: [32, overnight care]
    attributes:
      cruelty free: ["Certified cruelty free, with no tests on animals.", Not yet certified as free of animal testing., be made without testing on animals]
      sensitive skin: [Gentle enough for sensitive skin., "A strong formula: test first if your skin is sensitive.", suit skin that is sensitive]
      hyaluronic acid: [Hyaluronic acid draws in lasting moisture., Glycolic acid smooths and refines., contain hyaluronic acid]
      shea butter: [Enriched with raw shea butter., Enriched with cocoa butter., be made with shea butter]
      dermatologist tested: [Dermatologist tested in a four-week trial., Ask a dermatologist before use., have been tested by a dermatologist]
      fast absorbing: ["Fast absorbing, with no greasy film.", A rich texture that takes time absorbing., absorb fast]
      anti aging: [An anti aging blend softens fine lines., Basic care that makes no claims about aging., help against signs of aging]
      refillable: [Comes in a refillable glass bottle., The bottle is sealed and takes no refill., come in a bottle that I can refill]
  - department: Hair Care
    picture: bottle
    options: [scent, bottle size]
    kinds:
      shampoo: [13, a fresh start every wash]
      conditioner: [14, easy combing and shine]
      styling gel: [10, a shape that lasts all day]
      scalp treatment: [24, weekly care at the roots]
    attributes:
      sulfate free: [A sulfate free formula that does not strip., Contains a mild sulfate., contain no sulfates]
      argan oil: [Blended with cold-pressed argan oil., Blended with sunflower oil., be made with argan oil]
      color safe: [Color safe on dyed and bleached hair., May fade a fresh color., be safe for colored hair]
      tea tree: [Tea tree cools and calms., Green tea extract refreshes., contain tea tree]
      anti frizz: [Anti frizz care that holds up in humid air., Follow with a smoother if you get frizz., keep frizz down]
      volumizing: [Volumizing proteins lift flat roots., A sleek result that takes volume down., add volume]
      plant based: [Every ingredient is plant based., Based on beeswax and plant extracts., be made only from plants]
      hypoallergenic: [Hypoallergenic and kind to the eyes., Check the label if you have an allergy., be unlikely to set off an allergy]
  - department: Audio
    picture: headphones
    options: [color, style]
    kinds:
      pair of headphones: [78, flights and focused work]
      pair of earbuds: [52, the gym and the commute]
      portable speaker: [46, picnics and parties]
      gaming headset: [64, long sessions with friends]
    attributes:
      noise cancelling: [A noise cancelling microphone keeps calls clear., The microphone picks up some background noise., cancel background noise]
      fast charging: [Fast charging gives three hours in ten minutes., Charging takes about four hours., charge fast]
      water resistant: [Water resistant to IPX5., Keep away from water and sweat., resist water]
      deep bass: [Tuned for deep bass., Tuned for clear voices and a light bass., go really deep in the bass]
      long battery life: [Long battery life of up to 40 hours., The battery has a life of five hours., run for a long time on battery]
      voice control: [Voice control for tracks and calls., Buttons control tracks and voice calls., take commands by voice]
      carrying case: [A hard carrying case is included., A case is sold separately., come with a case]
      multipoint pairing: [Multipoint pairing holds two devices at once., Pairing is with one device at a time., pair with two devices at once]
  - department: Furniture
    picture: table
    options: [finish, width]
    kinds:
      writing desk: [150, a home office or a study corner]
      bookcase: [120, a growing library]
      nightstand: [75, everything you keep by the bed]
      console table: [130, hallways and entries]
      tv stand: [165, the living room]
    attributes:
      solid wood: ["Built of solid wood, not veneer.", Built of fiberboard with a wood veneer., be made of real wood]
      easy assembly: [Easy assembly in about 15 minutes., Assembly takes two people and two hours., be easy to put together]
      steel frame: [A welded steel frame keeps it steady., A bamboo frame with steel screws., have a frame made of steel]
      storage drawer: [A storage drawer on smooth runners., Open storage with no drawer., have a drawer]
      mid century: [Mid century lines and tapered legs., Farmhouse lines from the last century., have a mid-century look]
      scratch resistant: [A scratch resistant top., "The top can scratch, so use felt pads.", resist scratches]
      adjustable feet: [Adjustable feet level it on uneven floors., The feet are fixed., have feet that I can adjust]
      cable management: [Cable management holes at the back., The closed back has no cable holes., keep cables tidy]
  - department: Bedding
    picture: bed
    options: [color, bed size]
    kinds:
      comforter: [62, a good night in any season]
      duvet cover: [44, a quick change of look]
      mattress topper: [74, a softer bed]
      throw blanket: [30, the sofa on cold nights, [color, throw size]]
    attributes:
      machine washable: [Machine washable and safe to tumble dry., "Dry clean only, and never wash in a machine.", be fine to put in the washing machine]
      breathable: [A breathable weave for hot sleepers., A dense weave that holds heat in., let air through]
      reversible: ["Reversible, with a second shade underneath.", The reverse side is plain backing., be usable on both sides]
      fade resistant: [Fade resistant dyes stay bright., May fade in direct sunlight., resist fading]
      organic cotton: [The shell is organic cotton., The shell is microfiber with a cotton feel., be made of cotton that was grown organically]
      hypoallergenic: [Hypoallergenic fibers throughout., "Contains wool, which can set off an allergy.", be unlikely to set off an allergy]
      double stitched: [Double stitched edges hold their shape., The edges are stitched once and bound., have edges that are stitched twice]
      super soft: [Brushed for a super soft feel., A crisp feel that turns soft over time., feel very soft]
  - department: Cookware
    picture: pot
    options: [color, capacity]
    kinds:
      saucepan: [34, sauces and small batches]
      dutch oven: [72, slow braises and bread]
      stovetop kettle: [38, tea and pour-over brewing]
      casserole dish: [40, family suppers]
    attributes:
      dishwasher safe: [Dishwasher safe on any rack., Wash by hand and keep out of the dishwasher., be fine to put in the dishwasher]
      nonstick: [A nonstick lining wipes clean., "Uncoated, so food may stick.", have a lining that food does not stick to]
      induction compatible: [An induction compatible base., For gas and electric but not induction., work on an induction hob]
      glass lid: [A tempered glass lid lets you look in., A metal lid with a glass knob., have a lid made of glass]
      stay cool handle: [A stay cool handle needs no mitt., Let the handle cool before you lift it., have a handle that stays cool]
      stainless steel: [A stainless steel body that never rusts., An aluminum body with steel rivets., be made of stainless steel]
      pour spout: [A pour spout that does not drip., "A plain rim with no spout, so pour slowly.", have a spout for pouring]
      stackable: [Stackable to save cupboard space., The shape does not stack., stack with other cookware]
  - department: Snacks
    picture: pouch
    options: [flavor, quantity]
    kinds:
      granola: [9, breakfast bowls]
      protein bar: [14, the hour after a workout]
      trail mix: [11, lunch boxes and long walks, [flavor, bag size]]
      cookie assortment: [16, sharing]
      popcorn tin: [19, movie nights]
    attributes:
      gluten free: [Certified gluten free., "Contains wheat, and so gluten.", contain no gluten]
      low sugar: ["Low sugar, with 2 grams a serving.", Sweetened with 18 grams of cane sugar a serving., have little sugar]
      non gmo: [Made from verified non GMO crops., May contain GMO corn or soy., contain no GMOs]
      high fiber: ["High fiber, with 7 grams a serving.", Has 1 gram of fiber a serving., have plenty of fiber]
      certified organic: [Certified organic from field to bag., Made with some organic ingredients., have an organic certification]
      dairy free: [A dairy free recipe., Made with real dairy butter., contain no dairy]
      individually wrapped: [Servings are individually wrapped., Packed loose and wrapped in one liner., have each serving wrapped on its own]
      kosher: [Kosher under rabbinical supervision., Carries no religious certification., be certified as kosher]
  - department: Luggage
    picture: bag
    options: [color, volume]
    kinds:
      backpack: [52, school and work]
      duffel: [48, weekends away]
      rolling suitcase: [110, frequent flyers]
      canvas tote: [28, errands and markets]
    attributes:
      laptop sleeve: [A padded laptop sleeve., "The sleeve takes a tablet, but not a laptop.", have a sleeve for my laptop]
      water resistant: [A water resistant shell shrugs off showers., "Water soaks through, so use a cover in rain.", resist water]
      lockable zipper: [A lockable zipper guards the main compartment., The zipper takes no lock., have a zipper that I can lock]
      recycled fabric: [Sewn from recycled fabric., Sewn from new fabric that can be recycled., be sewn from fabric that was recycled]
      shoe compartment: [A vented shoe compartment., One open compartment for clothes and shoes., have a separate place for shoes]
      heavy duty: [Heavy duty seams and buckles., Not meant for heavy loads., stand up to heavy use]
      expandable: [Expandable by two inches., The sides are fixed and do not expand., expand when I need more room]
      reflective trim: [Reflective trim shows up at night., A matte trim that does not reflect., have trim that reflects light]
