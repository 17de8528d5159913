title: A short video
user: ['Please read the demo recording. What is the alarm threshold set to?']
expect:
  cites: [vision.md]
  says: ['85', '0:0[45]']
  calls: [vision submit]
