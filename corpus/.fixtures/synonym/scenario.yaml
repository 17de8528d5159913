title: A miss that needs a synonym
user: [我们以前做过信创吗？怎么做的？]
expect:
  cites: [二期总结]
  says: [国产化, 麒麟]
