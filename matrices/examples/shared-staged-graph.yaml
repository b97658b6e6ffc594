# A staged graph that is cached for each call site, where it should be for each device. It fails on purpose.
#   gauntlet run matrices/examples/shared-staged-graph.yaml --share-gpus
matrix:
  kernel: fault_shared_staged_graph
  graph: [capture, staged, staged_ex]
  devices: [1, 2]
sizes: 64KiB
