# Tasks for the tools of library_loans.py, written as data. See docs/python-worlds.md.
- request: Lend Les Misérables to Tom Reyes for four weeks.
  steps:
    - tool: search_shelves
      arguments: {words: Les Misérables}
    - tool: lend_book
      arguments:
        book_id: {from: search_shelves, field: book_id}
        reader: Tom Reyes
        weeks: {value: 4, words: four weeks}

- request: Mei Chen has brought back Typee.
  setup:
    - {kind: insert, table: loans, key: {loan_id: 1}, values: {book_id: 11, reader: Mei Chen, due: 2026-03-05}}
    - {kind: insert, table: loans, key: {loan_id: 2}, values: {book_id: 12, reader: Mei Chen, due: 2026-03-05}}
  steps:
    - tool: list_loans
      arguments: {reader: Mei Chen}
    - tool: take_back
      arguments:
        loan_id: {from: list_loans, where: {title: Typee}, field: loan_id}

- request: What does the cheapest book with House in its title cost?
  split: test
  steps:
    - tool: search_shelves
      arguments: {words: House}
    - tool: finish
      arguments:
        answer: {from: search_shelves, lowest: price, field: price}
