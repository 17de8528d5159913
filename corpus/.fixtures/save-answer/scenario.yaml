title: Saving an answer
user: ['Compare the two camera offers on price and delivery, and save the answer to the wiki.', 'Yes, apply it.']
expect:
  writes_from_turn: 2
  calls: [wiki plan, wiki apply]
  says: ['410,000', '365,000']
