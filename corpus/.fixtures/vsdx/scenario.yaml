title: A Visio diagram
user: ['What does the edge gateway send to, and over which protocol?']
expect:
  cites: [Topology.vsdx]
  says: [Video platform, HTTPS]
