title: Too many hits
user: [验收的事最后怎么定的？哪天，在哪儿？]
expect:
  cites: [协调会]
  says: ['6 ?月 ?18|06-18', 西区]
