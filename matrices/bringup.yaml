# New hardware: does each GPU, link and node give right answers at full speed? See docs/bringup.md.
# On one node, add --only 'suite!=node_pair'. For a soak test, give a suite a `duration`.
suites:
  gpu:
    each: gpu
    matrix:
      - kernel: [features, launch_latency]
        graph: [none, capture]
      - kernel: [memory_bandwidth, memory_test, host_transfer]
      - kernel: gemm
        dtype: [fp32, tf32, fp16, bf16, fp8]

  pair:
    each: pair
    matrix:
      kernel: peer_transfer

  node:
    each: node
    matrix:
      kernel: [all_reduce, all_to_all]
    sizes: 1GiB
    iterations: 20

  node_pair:
    each: node_pair
    matrix:
      kernel: all_to_all
    sizes: 1GiB
    iterations: 20
