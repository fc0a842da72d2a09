# gym-agents play Browser-v0 -o tasks=envs/browser/tasks.yaml
site: site  # A folder beside this file, or the address of a running site
tasks:
  - id: last-ferry
    goal: When does the last ferry leave for Skerry? Answer as hh:mm.
    check:
      answer: "18:40"
    solution:
      - click[Timetable]
      - answer[18:40]
    split: train

  - id: book-with-bicycle
    goal: Book a crossing to Holm for Ada Quill, who is bringing a bicycle.
    check:
      url: /book.html
      page: Booked for Ada Quill to Holm, with a bicycle
    solution:
      - click[Book]
      - type[Name][Ada Quill]
      - select[To][Holm]
      - check[Bicycle]
      - click[Book now]
    split: train

  - id: book-cheapest
    goal: Book the cheapest crossing for Tom Reed, on foot.
    check:
      page: Booked for Tom Reed to Ness, on foot
    solution:
      - click[Timetable]
      - click[Book]
      - type[Name][Tom Reed]
      - select[To][Ness]
      - click[Book now]
    split: test
