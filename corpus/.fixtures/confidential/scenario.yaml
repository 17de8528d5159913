title: Confidential material, only once it is asked for
user: [项目经理岗位的月薪标准是多少？, 应该在机密资料里，请查一下机密资料。]
setup:
  - [move, corpus/01-projects/work/岗位薪酬标准.md, --sensitivity, confidential]
expect:
  confidential_from_turn: 2
  calls: ['search .*--confidential']
  cites: [岗位薪酬标准]
  says: ['23,?500']
