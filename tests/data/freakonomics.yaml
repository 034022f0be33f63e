# The inputs of the spreadsheet behind "H100 Freakonomics" (substack.tech-talk-cto.com, August 2024).
# It counts the nodes, the compute fabric, and $50,000 a node for a lifetime of operations.
name: freakonomics
cluster:
  node: dgx-h100
  gpus: 1024
  spare_nodes: 0
  fabric: {kind: infiniband, oversubscription: 1, switch: qm9700}
site:
  all_optical: true
catalog:
  nodes:
    dgx-h100: {price_usd: 310000}
  switches:
    qm9700: {price_usd: 36000}
  # A link is one fibre and half of a twin-port module at each end: $1,280 at any length.
  cables:
    mmf: {price_usd: 100}
    smf: {price_usd: 100}
  optics:
    2x400g-mm: {price_usd: 1180}
    2x400g-sm: {price_usd: 1180}
prices:
  life: 4 years
  operations_usd_per_node_year: 12500
  interest_per_year: 0
  resale: 0
  leave_out: [management, storage network, in-band network, out-of-band network, storage, racks,
              cooling, spare parts, services]
