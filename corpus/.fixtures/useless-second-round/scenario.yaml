title: A second round that finds nothing new
user: ['What did we pay for the drone survey?']
expect:
  not_found: true
  max_searches: 5
  never_says: [drone survey cost]
