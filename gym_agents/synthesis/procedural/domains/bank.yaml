business: a community bank
person: customer
worker: banker
roles: [head teller, loan officer, financial planner, fraud analyst, mortgage underwriter, vault custodian]
tickets:
  noun: dispute
  subjects: [overdraft fee, ATM shortfall, duplicate withdrawal, missing deposit, unauthorized purchase, bounced check,
    exchange rate, interest calculation, credit report entry, late payment penalty, merchant refund, delayed paycheck]
ledger: {noun: account, kinds: [checking, savings, money market, college, holiday club]}
booking:
  noun: seminar
  titles: [First-Time Homebuyer, Retirement Planning, Budgeting Basics, Scam Awareness, Starting a Business,
    Investing Fundamentals]
  venue: branch
  venues: [Main Street, Harbor Square, Oak Ridge]
subscription:
  noun: service
  services: [credit monitoring, identity protection, payroll, bookkeeping]
  tiers: [Standard, Select, Premier]
  extras: [text alerts, paper reports, second user access, priority phone support]
  monthly_price: 12
shipment:
  noun: envelope
  contents: [debit card, checkbook, PIN letter, foreign currency, tax forms, closing documents, security token,
    vehicle title, money order, annual statement]
billing:
  noun: invoice
  prices: {safe deposit box: 85, home appraisal: 550, international wire: 45, loan origination: 1200,
    trust administration: 900, records research: 30, card terminal lease: 40, flood certification: 18}
approval:
  noun: expense claim
  prices: {client lunch: 95, notary commission: 120, compliance course: 450, branch visit mileage: 70,
    chamber of commerce dues: 350, licensing exam: 300, conference hotel: 620, business cards: 45,
    charity golf entry: 250, training airfare: 410}
  levels: [branch manager, regional director, chief financial officer]
hierarchy:
  noun: division
  tree:
    Retail Banking: [Teller Services, Call Center, Digital Channels]
    Lending: [Mortgages, Auto Finance, Commercial Credit]
    Risk: [Compliance, Internal Audit]
