title: Only a stub
user: [机房布线是怎么设计的？]
expect:
  says: [机房布线设计]
  never_says: ['六类|光纤|桥架.{0,6}(米|mm)']
