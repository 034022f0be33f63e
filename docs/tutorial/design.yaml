# Hardware alone: the two nodes of which evidence/ is.
name: two-nodes
cluster:
  hosting: oci
  offer: BM.GPU.H100.8
  nodes: 2
  spare_nodes: 0
