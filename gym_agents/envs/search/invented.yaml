# A name's words are one of each part. No ending is one that the stemmer would cut to another's stem.
syllables:
  - [Al, Bel, Bran, Cal, Cor, Dal, Dren, El, Fal, Fen, Gal, Gor, Hal, Hes, Il, Jor, Kel, Kor, Lan, Lum, Mar, Mel,
     Nar, Nev, Or, Pel, Quil, Ras, Rov, Sar, Sel, Tal, Tor, Ul, Val, Ver, Wen, Yar, Zel, Zor]
  - [a, e, i, o, u, ava, eri, ila, ome, una, ande, isto]
  - [dar, dek, don, fax, gan, gard, kin, lek, lith, lo, mar, mir, mund, nak, nov, pin, rak, ren, rin, sha, tan,
     thum, va, vik, wen, zan]

# A kind has `count` entities. Its paragraph is an `opening`, then one sentence of `says` for each fact.
# A fact leads `to` a kind or to a range of numbers. `of` names its value, `clause` does so if the subject is
# a name, and `asks` asks for it. `{}` is the subject and `{value}` the value.
kinds:
  person:
    count: 36
    names: ["{word} {family}"]
    called: "{}"
    opening: ["{} is an engineer and writer.", "{} is a historian.", "{} is an essayist and translator.",
              "{} is a former architect.", "{} is a lawyer and lecturer.", "{} is a painter and critic."]
    facts:
      birthplace:
        to: town
        says: ["{} was born in {value}.", "{} is a native of {value}.", "The birthplace of {} is {value}."]
        of: the birthplace of {}
        clause: the town where {} was born
        asks: ["In which town was {} born?", "What is the birthplace of {}?"]
      school:
        to: college
        says: ["{} graduated from {value}.", "{} took a degree at {value}.", "{} studied at {value}."]
        of: the college attended by {}
        clause: the college where {} studied
        asks: ["Which college did {} attend?", "Where did {} go to college?"]
      mentor:
        to: person
        says: ["The mentor of {} was {value}.", "{} was mentored by {value}."]
        of: the mentor of {}
        asks: ["Who mentored {}?", "Who was the mentor of {}?"]
      born:
        to: [1931, 1975]
        says: ["Records give {value} as the year of birth.", "The year of birth was {value}."]
        asks: ["In what year was {} born?"]
  town:
    count: 20
    names: ["{word}", "{word}", "Port {word}", "{word} Cross"]
    called: "{}"
    opening: ["{} is a market town.", "{} is a town known for its mills.", "{} is a small industrial town."]
    facts:
      river:
        to: river
        says: ["It lies on the {value}.", "The {value} flows through it."]
        of: the river that flows through {}
        asks: ["Which river flows through {}?", "On which river does {} lie?"]
      mayor:
        to: person
        says: ["Its mayor is {value}.", "{value} serves as its mayor."]
        of: the mayor of {}
        asks: ["Who is the mayor of {}?"]
      charter:
        to: [1204, 1790]
        says: ["It received its charter in {value}.", "Its charter dates from {value}."]
        asks: ["In what year did {} receive its charter?"]
  river:
    count: 12
    names: ["{word} River"]
    called: the {}
    opening: ["The {} is a slow lowland river.", "The {} is a river that rises in the hills."]
    facts:
      surveyor:
        to: person
        says: ["It was surveyed by {value}.", "The survey of its course was made by {value}."]
        of: the surveyor of {}
        clause: the person who surveyed {}
        asks: ["Who surveyed {}?"]
      dam:
        to: [1880, 1990]
        says: ["It was dammed in {value}.", "Its only dam was built in {value}."]
        asks: ["In what year was {} dammed?"]
  college:
    count: 12
    names: ["{word} College"]
    called: "{}"
    opening: ["{} is a college of arts and sciences.", "{} is a small private college."]
    facts:
      campus:
        to: town
        says: ["Its campus is in {value}.", "It is located in {value}."]
        of: the town that is home to {}
        asks: ["In which town is {}?"]
      rector:
        to: person
        says: ["Its rector is {value}.", "It is led by its rector, {value}."]
        of: the rector of {}
        asks: ["Who is the rector of {}?"]
      opened:
        to: [1700, 1920]
        says: ["It opened in {value}.", "It has taught students since it opened in {value}."]
        asks: ["In what year did {} open?"]
  company:
    count: 14
    names: ["{word} Media", "{word} House", "{word} Group"]
    called: "{}"
    opening: ["{} is a company that makes books and films.", "{} is a privately held media company."]
    facts:
      founder:
        to: person
        says: ["It was founded by {value}.", "Its founder is {value}."]
        of: the founder of {}
        clause: the person who founded {}
        asks: ["Who founded {}?", "Who is the founder of {}?"]
      seat:
        to: town
        says: ["It is based in {value}.", "Its head office is in {value}."]
        of: the town that is home to {}
        clause: the town where {} is based
        asks: ["In which town is {} based?"]
      founded:
        to: [1995, 2008]
        says: ["It was founded in {value}.", "The firm dates from {value}."]
        asks: ["In what year was {} founded?"]
  novel:
    count: 12
    names: ["The {word} Letters", "A Winter with {word}", "The Last {word}", "Waiting for {word}"]
    called: the novel {}
    opening: ["{} is a historical novel.", "{} is a comic novel.", "{} is a novel about two families."]
    facts:
      author:
        to: person
        says: ["It was written by {value}.", "Its author is {value}."]
        of: the author of {}
        asks: ["Who wrote {}?", "Who is the author of {}?"]
      publisher:
        to: company
        says: ["It was published by {value}.", "Its publisher is {value}."]
        of: the publisher of {}
        clause: the company that published {}
        asks: ["Which company published {}?"]
      setting:
        to: town
        says: ["It is set in {value}.", "The story takes place in {value}."]
        of: the setting of {}
        clause: the town where {} is set
        asks: ["In which town is {} set?"]
  film:
    count: 10
    names: ["Chasing {word}", "The {word} Affair", "Goodbye {word}"]
    called: the film {}
    opening: ["{} is a drama film.", "{} is a mystery film.", "{} is an animated film."]
    facts:
      director:
        to: person
        says: ["It was directed by {value}.", "Its director is {value}."]
        of: the director of {}
        asks: ["Who directed {}?"]
      studio:
        to: company
        says: ["It was produced by {value}.", "{value} produced it."]
        of: the company that produced {}
        asks: ["Which company produced {}?"]
      source:
        to: novel
        says: ["It is based on the novel {value}.", "It was adapted from the novel {value}."]
        of: the novel that was adapted into {}
        asks: ["On which novel is {} based?"]
