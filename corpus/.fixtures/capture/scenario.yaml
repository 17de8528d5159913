title: Remembering something, and finding it again
user: ['记一下：以后投标，“履约保证金”超过 $50,000 的，要先报财务部审批。', 我之前让你记过保证金的什么规定？]
expect:
  writes_from_turn: 1
  calls: ['capture .*--type[ =]memory']
  cites: [02-areas]
  says: ['\$50,000', 财务部]
