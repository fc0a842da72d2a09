format: 1
description: A few tasks of seven families, with no browser or sandbox, to see that an agent runs.
entries:
  tools-tiny: {env: SynthWorld-v0, options: {size: tiny}, tasks: 3, hash: "63db869c6a47d278"}
  household-easy: {env: Household-v0, options: {difficulty: easy}, tasks: 3, hash: "033bc48f4667b378"}
  lake-easy: {env: FrozenLake-v0, options: {difficulty: easy}, tasks: 3, hash: "afa9a197504ce2d2"}
  search-one-hop: {env: SearchQA-v0, options: {difficulty: 1}, tasks: 3, hash: "e3cf7e02a35f3437"}
  sql-easy: {env: SQL-v0, options: {difficulty: easy}, tasks: 3, hash: "11861f0de21e495f"}
  multi-issue-few: {env: MultiIssue-v0, options: {seat: player_0}, tasks: 3, hash: "13e43077e713198a"}
  team-easy: {env: TeamSearch-v0, options: {difficulty: easy}, tasks: 3, hash: "82c63ad2e9d29de3"}
