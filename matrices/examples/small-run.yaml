# The run in results/example: a few real collectives, and one cell that fails on purpose.
suites:
  collectives:
    matrix:
      kernel: [all_reduce, all_gather]
      devices: [1, 2]
      graph: [none, capture, staged]
  shared-graph:
    matrix:
      kernel: fault_shared_staged_graph
      devices: [1, 2]
      graph: [capture, staged, staged_ex]
