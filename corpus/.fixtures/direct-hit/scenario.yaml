title: A direct hit
user: [我们合同里的质保期是几年？]
expect:
  cites: [运维合同]
  says: ['三年|3 ?年']
  max_searches: 2
