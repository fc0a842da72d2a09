business: a university
person: student
worker: academic
roles: [lecturer, associate professor, research fellow, lab coordinator, thesis advisor, admissions chair]
tickets:
  noun: petition
  subjects: [midterm grade, late withdrawal, prerequisite waiver, exam conflict, change of major, leave of absence,
    credit overload, residency status, roommate swap, scholarship renewal, academic probation, graduation deadline]
orders:
  noun: order
  item: product
  prices: {chemistry textbook: 145, lab coat: 28, spiral notebook: 5, scientific calculator: 24, diploma frame: 95,
    campus hoodie: 52, dissection kit: 22, drafting ruler: 9, graduation gown: 68, backpack: 48, flash drive: 12,
    style manual: 34, felt pennant: 14, desk lamp: 26}
ledger: {noun: account, kinds: [dining, laundry, printing, bookstore]}
booking:
  noun: seminar
  titles: [Academic Writing, Research Ethics, Applied Statistics, Public Speaking, Study Abroad, Career Planning]
  venue: building
  venues: [Founders Hall, Science Center, Old Chapel]
shipment:
  noun: package
  contents: [official transcript, bound thesis, dorm bedding, course reader, class ring, yearbook, welcome kit,
    enrollment letter, ID card, summer storage boxes]
loans:
  noun: checkout
  item: device
  names: [laptop, voice recorder, camcorder, microscope, oscilloscope, drawing tablet, projector, VR headset,
    soldering iron, GPS receiver, presentation clicker, light meter]
billing:
  noun: bill
  prices: {fall tuition: 6800, residence hall: 3900, meal plan: 2300, health insurance: 1250, parking permit: 220,
    geology field trip: 340, orientation week: 175, athletics pass: 120}
approval:
  noun: grant application
  prices: {conference travel: 1800, summer assistant: 4800, journal fee: 2200, centrifuge: 5600, archive visit: 1400,
    survey incentives: 750, guest speaker: 1000, computing time: 3000, book indexing: 900, coastal fieldwork: 6500}
  levels: [department chair, dean, provost]
hierarchy:
  noun: faculty
  tree:
    Humanities: [History, Philosophy, Linguistics]
    Natural Sciences: [Biology, Physics, Chemistry]
    Business: [Accounting, Marketing]
