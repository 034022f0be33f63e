name: quotes
model: llama3-8b
training: {tokens: 1T}
goal: {start: 2027-03-01, deadline: 90 days}
cluster: {offer: [A, B]}
quotes:
  - {name: A, offer: BM.GPU.H100.8, discount: 45%, term: 3 months, credits: $50k}
  - {name: B, gpu: h200, per_gpu_hour: $2.40, term: 3 months, network: infiniband,
     node_bandwidth: 3.2 Tb/s, included_storage: 100 TB, lead_time: 2 weeks}
