title: A miss that lies in a scan
user: [补充协议里约定的付款期限是多久？, 好，转写吧。]
expect:
  cites: [vision.md]
  says: [四十五|45, 'p\. ?2|第 ?2 ?页']
  calls: [vision submit]
