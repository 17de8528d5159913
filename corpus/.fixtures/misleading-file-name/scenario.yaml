title: A misleading file name
user: ['How often are backups taken?']
expect:
  cites: [notes-0412]
  says: [six hours|6 hours]
