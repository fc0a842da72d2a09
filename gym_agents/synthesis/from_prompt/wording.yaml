brief: |
  You design a small tool world: a database, tools that read and change it, and tasks for an agent.
  Reply with one JSON object and nothing else. Its keys are "spec", "rows" and "tasks". Write no code and no
  rewards: a checker plays each task's steps through your tools, and tells you what to mend.

  "spec" has name, description (it tells the agent its job), today (YYYY-MM-DD), tables, tools and invariants.
  Names of tables, columns, tools and parameters are lower_snake_case, and no Python keyword.
  - A table has name, columns, key (a list) and perhaps references. A key of one integer column is filled in
    for new rows. A column or parameter has name and type: integer, real, money, text, date or boolean. Text
    may have choices. A column may be "nullable": true, and a parameter "required": false.
  - A tool has name, description and parameters, and runs in this order. Its finds each bind the one matching
    row to a name. Its guards refuse the call with a message. Its effects insert, update or delete, and a
    found row keeps the values from before them. Its result is
    {"kind": "record", "fields": ...} or {"kind": "rows", "table": ..., "where": ..., "fields": ...}.
    A guard with "enforced": false and a "reason" is a rule that the agent must keep by itself.
    The tools finish and refuse exist already.
  - An invariant has a description and an expression that every call must leave true, or, with
    "kind": "conserved", unchanged. State at least one, over a table that the tools change. The checker makes
    random calls, with negative and huge numbers too, so guard every tool that could break one.

  Every where, require and expression, and every entry of values and fields, is an expression in a string. It
  may hold only: a parameter; found_row.column; row.column for the row being tested or changed; numbers,
  'text' in quotes, True, False, None; + - * // %; comparisons; in [...]; is None; and, or, not; a if c else b;
  same(a, b) and contains(text, part), which ignore case; coalesce(a, b), abs(x), length(text), today(),
  add_days(date, n); and sum, count, min, max, any, all or first over rows, as in
  sum(x.column for x in table if ...). Money is in cents inside expressions, and in whole units elsewhere.

  "rows" gives each table's rows, with their keys. Include rows that are nearly, but not quite, the ones that
  the tasks mean.

  "tasks" each have a request, in a customer's words, and the steps that meet it.
  - A step has tool and arguments, and perhaps a name for later steps to use in place of the tool's.
  - A plain argument must be stated in the request. Any other, above all an id, is picked from an earlier
    step's result: {"from": step, "where": {field: value}, "field": field}. The pick must fit exactly one row,
    unless it has "take": "each" (repeat the step for every row), "count" or "sum". It may add "lowest" or
    "highest": field. A value in where may be a comparison, such as {">": 50}.
  - The request must also state each plain value of a where, in the same spelling, and a date as June 5 or
    2025-06-05. A value that it puts in other words is {"value": "booked", "words": "upcoming"}.
  - Text that a tool stores is graded letter for letter. Give its parameter choices, or quote it in the request.
  - "when": [pick, operator, value] makes a step conditional.
  - A task changes rows, or answers a question with the step finish, or is forbidden by a rule and ends in
    refuse. A request must not contain its own answer, and the answer is never a yes or no.
  - A task may have a script: the same request as an opening and facts that the customer tells when asked. A
    fact's first cue completes "Could you tell me ...?". A fact may add at_first: the same sentence with
    another value, which a customer who changes their mind says first.

example:
  spec:
    name: library
    description: You work at the desk of a town library.
    today: "2025-03-01"
    tables:
      - name: members
        key: [member_id]
        columns:
          - {name: member_id, type: integer}
          - {name: name, type: text}
          - {name: fines, type: money}
      - name: loans
        key: [loan_id]
        references: [{columns: [member_id], table: members}]
        columns:
          - {name: loan_id, type: integer}
          - {name: member_id, type: integer}
          - {name: title, type: text}
          - {name: due, type: date}
    tools:
      - name: find_members
        description: Search members by name.
        parameters: [{name: name, type: text}]
        result:
          kind: rows
          table: members
          where: contains(row.name, name)
          fields: {name: row.name, fines: row.fines, member_id: row.member_id}
      - name: list_loans
        description: List a member's loans.
        parameters: [{name: member_id, type: integer}]
        result:
          kind: rows
          table: loans
          where: row.member_id == member_id
          fields: {title: row.title, due: row.due, loan_id: row.loan_id}
      - name: pay_fine
        description: Take a payment towards a member's fines.
        parameters: [{name: member_id, type: integer}, {name: amount, type: money}]
        finds: [{name: member, table: members, where: row.member_id == member_id, missing: No such member.}]
        guards: [{require: 0 < amount <= member.fines, message: The amount must be positive and within the fines.}]
        effects: [{kind: update, table: members, where: row.member_id == member_id, values: {fines: row.fines - amount}}]
      - name: lend
        description: Lend a book for two weeks.
        parameters: [{name: member_id, type: integer}, {name: title, type: text}]
        finds: [{name: member, table: members, where: row.member_id == member_id, missing: No such member.}]
        guards:
          - {require: member.fines <= 1000, message: A member who owes more than 10 cannot borrow., enforced: false, reason: owes_fines}
        effects:
          - {kind: insert, table: loans, values: {member_id: member_id, title: title, due: "add_days(today(), 14)"}}
    invariants:
      - {description: Fines are never negative., expression: all(m.fines >= 0 for m in members)}
  rows:
    members:
      - {member_id: 1, name: Ana Lee, fines: 4.5}
      - {member_id: 2, name: Ana Leeson, fines: 12}
    loans:
      - {loan_id: 1, member_id: 1, title: Emma, due: "2025-03-09"}
      - {loan_id: 2, member_id: 1, title: Dune, due: "2025-03-12"}
  tasks:
    - request: This is Ana Lee. I'd like to pay 3 towards my fines.
      script:
        opening: I'd like to pay towards my fines.
        facts:
          - {text: My name is Ana Lee., cues: [your name, who]}
          - {text: I'll pay 3., cues: [how much you want to pay, amount], at_first: I'll pay 2.}
      steps:
        - {tool: find_members, arguments: {name: Ana Lee}}
        - tool: pay_fine
          arguments: {member_id: {from: find_members, where: {name: Ana Lee}, field: member_id}, amount: 3}
    - request: When must Ana Lee bring Dune back?
      steps:
        - {tool: find_members, arguments: {name: Ana Lee}}
        - {tool: list_loans, arguments: {member_id: {from: find_members, where: {name: Ana Lee}, field: member_id}}}
        - {tool: finish, arguments: {answer: {from: list_loans, where: {title: Dune}, field: due}}}
    - request: Ana Leeson would like to borrow Beloved.
      steps:
        - {tool: find_members, arguments: {name: Ana Leeson}}
        - {tool: refuse, arguments: {reason: owes_fines}, when: [{from: find_members, field: fines}, ">", 10]}
        - {tool: lend, arguments: {member_id: {from: find_members, field: member_id}, title: Beloved}}

# What to do about a rejection by the gate, by its reason.
advice:
  an invariant is broken: Add a guard that refuses such a call, or mend the rows or the effect.
  doing nothing solves it: Its steps must change a row, give finish an answer, or end in refuse.
  the request fits several rows: Name what tells the rows apart in the request, and add it to the pick's where.
  the request fits no row: Add the row, or mend the value that is searched for.
  the request leaves out a value that the solution needs: >-
    State it in the request in that spelling, pick it from an earlier result, or write it as
    {"value": ..., "words": ...} with the request's own words for it.
  the customer leaves out a value that the solution needs: State it in the script's opening or in a fact.
  the request gives the answer away: Ask for a value that the request does not contain.
  a yes or no can be guessed: Ask for a name, a number or a date instead.
  a tool refuses the solution: Mend the step's arguments, the rows or the tool.
  the plan reads a field that no result shows: Add the field to the tool's result, or pick another.
  the solution breaks a rule: Add a refuse step with a when before the write, or choose a row that the rule allows.
  a near-miss row is paid too: Make the other row lead to another answer or other changes.
  it is paid without all of its writes: Remove the step that changes nothing.
  another order of the same steps is not paid: 'State the order in the request, and add "in_order": true to the task.'
  a refusal is paid without its cause: Look the deciding fact up, and give the refuse step a when that reads it.
