business: an insurance company
person: policyholder
worker: agent
roles: [underwriter, claims adjuster, actuary, fraud investigator, account executive, risk surveyor]
tickets:
  noun: claim
  subjects: [burst pipe, stolen bicycle, hail damage, cracked windshield, kitchen fire, fallen tree, rear-end collision,
    lost wedding ring, dog bite, lightning strike, vandalized fence, sewer backup]
ledger: {noun: account, kinds: [health savings, annuity, dividend, premium deposit]}
booking:
  noun: workshop
  titles: [Defensive Driving, Wildfire Readiness, Home Inventory, Open Enrollment, Estate Planning, Online Safety]
  venue: office
  venues: [Capitol Plaza, Lakeshore, Westfield Road]
subscription:
  noun: policy
  services: [auto, renters, homeowners, motorcycle, boat]
  tiers: [Basic, Broad, Comprehensive]
  extras: [legal expense coverage, deductible waiver, claim forgiveness, replacement cost coverage]
  monthly_price: 38
shipment:
  noun: mailing
  contents: [settlement check, proof of coverage, driving tracker, leak sensor, renewal packet, beneficiary form,
    salvage title, ID cards, repair estimate, cancellation notice]
billing:
  noun: bill
  prices: {collision deductible: 500, reinstatement fee: 35, jewelry rider: 140, added teen driver: 950,
    roof inspection: 175, surety bond: 250, event liability coverage: 185, earthquake endorsement: 620}
approval:
  noun: reimbursement
  prices: {site visit mileage: 130, state license renewal: 150, police report copy: 20, drone rental: 240,
    storm deployment lodging: 980, moisture meter: 190, ethics course: 85, broker dinner: 210, interpreter fee: 160,
    folding ladder: 220}
  levels: [team lead, regional manager, vice president]
hierarchy:
  noun: group
  tree:
    Underwriting: [Personal Lines, Commercial Lines, Reinsurance]
    Claims: [First Notice, Field Adjusting, Subrogation]
    Distribution: [Direct Sales, Broker Relations]
