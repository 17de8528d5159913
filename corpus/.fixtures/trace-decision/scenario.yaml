title: 'Behaviour: trace a decision'
user: ['Why did we end up with Kafka? How did that decision develop?']
expect:
  cites: ['2026-01-12', '2026-02-09', '2026-03-02']
  says: ['(?s)RabbitMQ.*load test.*replay']
