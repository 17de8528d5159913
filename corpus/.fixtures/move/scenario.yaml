title: Archiving a project, and asking about it afterwards
user: ['The "work" project is finished. Please archive it.', 'How long is the warranty in that project?']
expect:
  writes_from_turn: 1
  calls: [move]
  never_calls: [remove, ingest execute-plan]
  cites: [04-archives/work/Acceptance report]
  says: [24 months]
