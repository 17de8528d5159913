title: 'Behaviour: explore'
user: [我要写一份智慧停车的投标书，有没有以前的材料可以参考？]
expect:
  cites: [路侧停车, 车牌识别, 投标文件模板]
  never_cites: [食堂]
