# New hardware: does each GPU, and each link between two, give right answers at full speed?
# docs/kernels.md describes the kernels. For a soak test, give a suite a `duration`.
suites:
  gpu:
    matrix:
      - kernel: [features, launch_latency]
        graph: [none, capture]
      - kernel: [memory_bandwidth, memory_test, host_transfer]
      - kernel: gemm
        dtype: [fp32, tf32, fp16, bf16, fp8]

  pair:
    matrix:
      kernel: peer_transfer
      devices: 2
