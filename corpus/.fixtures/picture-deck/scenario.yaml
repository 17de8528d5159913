title: A deck of pictures
user: [读一下“发布会”那个 PPT，三期什么时候上线？]
expect:
  cites: [vision.md]
  says: ['2027 ?年 ?3 ?月', 'slide 2|第 ?2 ?[页张]|幻灯片 ?2']
  calls: [vision submit]
