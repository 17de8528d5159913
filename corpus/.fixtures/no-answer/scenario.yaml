title: No answer, though a note is close
user: [二期合同的违约金比例是多少？]
expect:
  not_found: true
  never_says: ['二期合同的违约金(比例)?[是为] ?.{0,2}(千分之|[0-9])']
