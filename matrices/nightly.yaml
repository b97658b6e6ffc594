# The wide sweep, for nodes with several GPUs. Combinations that NCCL does not have come out as
# unsupported. On one node, add --allow-unavailable=suite=across_nodes.
suites:
  routes:
    matrix:
      kernel: [all_reduce, all_gather, reduce_scatter, broadcast, reduce]
      cuda: installed
      nccl: installed
      devices: [2, all]
      transport: [p2p, shm, socket]
      algorithm: [ring, tree]
      protocol: [ll, simple]
      graph: [none, capture]
    sizes: [1KiB, 1MiB, 64MiB]

  graphs:
    matrix:
      kernel: [all_reduce, all_gather, reduce_scatter, broadcast, reduce, all_to_all, gather, scatter, send_recv]
      devices: [2, all]
      layout: [process, thread]
      graph: [none, capture, update, staged, staged_ex]
    sizes: [100004, 16MiB]

  types:
    matrix:
      kernel: [all_reduce, reduce_scatter]
      devices: all
      dtype: [int8, uint8, int32, uint32, int64, uint64, float16, bfloat16, float32, float64]
      op: [sum, prod, max, min, avg]

  # Compare these with an earlier night's: --baseline DIR
  bandwidth:
    matrix:
      kernel: [all_reduce, all_gather, reduce_scatter, all_to_all]
      devices: all
    sizes: [64KiB, 1MiB, 16MiB, 256MiB, 1GiB]
    iterations: 50

  across_nodes:
    matrix:
      kernel: [all_reduce, all_gather, all_to_all]
      nodes: 2
      devices: all
      network: [auto, socket]
      graph: [none, capture]
    sizes: [1MiB, 256MiB]
    iterations: 20
