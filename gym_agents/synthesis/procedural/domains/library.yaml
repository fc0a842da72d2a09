business: a public library
person: patron
worker: staff member
roles: [reference librarian, archivist, cataloger, shelver, outreach coordinator, circulation clerk]
tickets:
  noun: inquiry
  subjects: [family history search, forgotten PIN, e-book download, book donation, volunteer application,
    old newspaper article, lost umbrella, wheelchair access, holiday hours, study carrel, printer jam, exam proctoring]
ledger: {noun: account, kinds: [printing, cafe, makerspace, used book sale]}
booking:
  noun: program
  titles: [Toddler Story Time, Resume Clinic, English Conversation, Mystery Book Club, Computer Basics, Teen Coding]
  venue: room
  venues: [Community Hall, Learning Lab, Reading Garden]
shipment:
  noun: delivery
  contents: [large-print novels, audiobooks, microfilm reels, picture books, sheet music, travel guides,
    braille magazines, documentary DVDs, cookbooks, comics]
loans:
  noun: loan
  item: resource
  names: [world atlas, Spanish dictionary, telescope, ukulele, sewing machine, mobile hotspot, chess set,
    bird field guide, poetry anthology, metal detector, jigsaw puzzle, graphing calculator]
billing:
  noun: fee
  prices: {lost textbook: 65, water-damaged paperback: 14, replacement card: 3, auditorium rental: 120,
    nonresident membership: 50, archive photo reprint: 18, notary service: 10, cracked disc: 20}
stock:
  noun: supply
  names: [book jacket, archival box, bookend, mailing envelope, tote bag, display easel, pamphlet binder,
    sign holder, magazine file, storage bin]
  variant: size
  variants: [small, medium, oversize]
  place: branch
  places: [Central, Maple Street, Hillcrest]
approval:
  noun: funding request
  prices: {author visit: 800, database license: 4200, book truck: 380, summer reading prizes: 450, barcode reader: 160,
    bookmobile repair: 1700, map restoration: 950, conference trip: 1100, craft materials: 140, hearing loop: 2600}
  levels: [branch manager, library director, board treasurer]
hierarchy:
  noun: section
  tree:
    Public Services: [Circulation, Reference, Youth]
    Collections: [Acquisitions, Cataloging, Local History]
    Administration: [Finance, Building Care]
