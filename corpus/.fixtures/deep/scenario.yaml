title: Shelved material and --deep
user: [技术方案最早的版本里，部署方式是怎么写的？]
expect:
  cites: [技术方案 v1]
  says: [单机]
  calls: [(search|list).*--(deep|tier)]
