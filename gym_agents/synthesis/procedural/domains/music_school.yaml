business: a music school
person: student
worker: teacher
roles: [accompanist, choir director, vocal coach, examiner, orchestra conductor, head of theory]
tickets:
  noun: request
  subjects: [makeup lesson, change of instructor, recital slot, practice room key, sibling discount, exam results,
    reference letter, out-of-tune piano, lost folder, scholarship audition, summer schedule, ensemble placement]
orders:
  noun: order
  item: accessory
  prices: {metronome: 28, clip-on tuner: 18, cake of rosin: 12, box of reeds: 30, capo: 16, music stand: 35,
    manuscript pad: 7, shoulder rest: 32, valve oil: 6, guitar strap: 22, scale book: 11, practice mute: 14,
    sustain pedal: 25, polishing cloth: 5}
booking:
  noun: masterclass
  titles: [Jazz Improvisation, Sight Reading, Baroque Style, Songwriting, Stage Confidence, Ear Training]
  venue: studio
  venues: [Recital Hall, Organ Loft, Garden Room]
subscription:
  noun: enrollment
  services: [piano, voice, guitar, drum]
  tiers: [Half-Hour, Full-Hour, Intensive]
  extras: [theory tutoring, lesson recordings, practice room access, flexible rescheduling]
  monthly_price: 130
shipment:
  noun: parcel
  contents: [exam certificate, orchestral parts, rehaired bow, choir robe, concert tickets, competition medal,
    recital photos, opera score, band uniform, gig bag]
loans:
  noun: rental
  item: instrument
  names: [violin, cello, clarinet, flute, trumpet, alto saxophone, trombone, oboe, French horn, double bass, lever harp,
    xylophone, bassoon]
billing:
  noun: invoice
  prices: {summer camp: 480, grade exam: 95, registration: 40, audition video: 150, youth orchestra tour: 1200,
    instrument repair: 110, recital accompaniment: 70, chamber coaching: 220}
hierarchy:
  noun: department
  tree:
    Classical: [Strings, Woodwinds, Brass]
    Contemporary: [Jazz, Rock and Pop, Music Production]
    Foundations: [Early Childhood, Musicianship]
