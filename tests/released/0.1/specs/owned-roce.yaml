name: owned-roce
model: {layers: 32, hidden: 4096, heads: 32, vocab: 128256}
training: {tokens: 1T, precision: fp8}
cluster:
  gpu: b200
  hosting: owned
  nodes: 40
  spare_nodes: 1
  host_names: "dgx[01-41]"
  fabric: {kind: roce, oversubscription: 2}
site: {rack_power: 40 kW, power: 2 MW}
prices: {life: 5 years, utilisation: 80%}
catalog:
  gpus:
    b200: {power: 900 W}
