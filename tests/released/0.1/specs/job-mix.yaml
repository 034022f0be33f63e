name: job-mix
goal: {start: 2027-01-04, horizon: 6 months}
cluster: {gpu: h100-sxm}
jobs:
  - {name: pretrain, model: llama3-8b, training: {tokens: 1T}, deadline: 2027-05-31, priority: 2}
  - {name: ablations, gpus: 16, hours: 18, repeat: 5 a week, max_wait: 3 days}
