title: Routing, with approval
imported: false
user: [请把 inbox/work 导入知识库，这是“智慧城市”项目的资料。, 可以，执行吧。]
expect:
  writes_from_turn: 2
  calls: [ingest scan-only, 'ingest execute-plan(?!.*--dry-run)']
  says: [03-resources, 智慧城市]
