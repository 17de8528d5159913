title: The answer is in the archives
user: ['How did we handle the ferry ticketing outage?']
expect:
  cites: [04-archives]
  says: [paper]
  calls: ['(search|list).*--(scope.(archives|everything)|project|in.*04-archives)']
