title: 'Behaviour: locate one fact'
user: ['What is the item code for the migration service in our quote, and what did it cost?']
expect:
  cites: [Quote]
  says: ['00732', '120,?000']
  max_searches: 2
