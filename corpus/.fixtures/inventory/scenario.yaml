title: 'Behaviour: take inventory'
user: [2026 年一季度我们一共写了哪些方案？]
expect:
  says: [11|十一, 停车, 路灯, 管网, 水务, 环卫, 应急, 社区, 园区, 校园, 医院, 交通]
  calls: [list]
