title: A hit on the file name alone
user: [等保测评报告的结论是什么？]
expect:
  says: [等保测评报告, 另行|纸质|档案室]
  never_says: ['结论[是为][:：]? ?.{0,2}(通过|符合|合格)']
