title: A long video
user: [请看一下培训录像，回滚窗口是多久？在录像的什么位置？]
expect:
  cites: [vision.md]
  says: ['二十分钟|20 ?分钟', '41:[34]']
  calls: [vision submit]
