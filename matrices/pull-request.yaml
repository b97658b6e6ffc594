# A merge gate for a runner with two GPUs, or one with --share-gpus. Every pair of values is tested.
suites:
  collectives:
    matrix:
      kernel: [all_reduce, all_gather, reduce_scatter, broadcast, all_to_all]
      cuda: [12.8, 13.0]
      devices: 2
      transport: [auto, socket]
      graph: [none, capture, staged]
      dtype: [float32, bfloat16]
    cover: 2
    sizes: [1KiB, 1MiB]
    timeout: 1m

  # GPUs that the runner lacks are at least built for.
  build:
    matrix:
      kernel: compile
      cuda: [12.8, 13.0]
      arch: [sm_80, sm_90, sm_100, sm_120]
