title: A picture and a table inside a docx
user: [部署说明里，应用服务器要几台？图里的网关地址是多少？图也请读一下。]
expect:
  cites: [部署说明.docx.md, vision.md]
  says: [4|四, 10\.20\.0\.1]
  calls: [vision submit]
