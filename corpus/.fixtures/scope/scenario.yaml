title: The question names a scope
user: [按标准规定，视频要保存多少天？只看标准，不看项目里的做法。]
expect:
  cites: [视频监控规范]
  never_cites: [实施方案]
  says: [九十|90]
  calls: [search.*--scope.resources]
