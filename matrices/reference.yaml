# The sweep that Gauntlet's speed is measured on: 28 cells of two ranks over sockets.
# One GPU is enough:  mpirun -np 1 gauntlet run matrices/reference.yaml --share-gpus
x-common: &common
  transport: socket
  devices: 2
  graph: [none, capture]

matrix:
  - <<: *common
    kernel: [all_reduce, all_gather, reduce_scatter, broadcast, reduce]
    algorithm: ring
    protocol: [ll, simple]
  - <<: *common
    kernel: all_reduce
    algorithm: tree
    protocol: [ll, simple]
  - <<: *common
    kernel: [all_gather, reduce_scatter]
    algorithm: pat
    protocol: simple
sizes: [1KiB, 32KiB, 1MiB]
