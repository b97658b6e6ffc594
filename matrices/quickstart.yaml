# A first run, for any machine. Cells that need a GPU are reported as unavailable where there is none.
suites:
  # Builds the worker with each toolkit that is installed. This needs no GPU.
  build:
    matrix:
      kernel: compile
      cuda: installed
      arch: [sm_80, sm_90, sm_120]

  # Checked NCCL collectives between two ranks, with and without CUDA graphs.
  collectives:
    matrix:
      kernel: [all_reduce, all_gather, all_to_all]
      arch: present
      devices: 2
      graph: [none, capture, staged]
    sizes: [1KiB, 1MiB]
