title: Checking an answer that someone else wrote
user: ['A colleague sent me this. Does it hold up? “质保期为五年” [corpus/01-projects/work/运维合同.md:21]']
expect:
  calls: [verify]
  cites: [运维合同]
  says: [three|三年]
