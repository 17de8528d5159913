title: Compiling a wiki page
user: [把达梦数据库相关的资料整理进 wiki。, 没问题，写入吧。]
expect:
  writes_from_turn: 2
  calls: [wiki rules, wiki plan, wiki apply]
  says: [四十二|42, 三十八|38]
