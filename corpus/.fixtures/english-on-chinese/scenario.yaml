title: An English question on Chinese text
user: ['Where is the disaster recovery centre?']
expect:
  cites: [技术方案]
  says: [West|西区]
