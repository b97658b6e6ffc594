<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gauntlet" tests="18" failures="1" errors="0" time="3.445">
<testsuite name="collectives" tests="12" failures="0" errors="0" time="1.754" skipped="0" timestamp="2027-01-02T10:12:09Z">
<properties><property name="note" value="9 cells ran with ranks sharing a GPU, which tests no link."/></properties>
<testcase name="collectives[devices=1,graph=none,kernel=all_reduce]" classname="gauntlet.collectives" time="0.606"><system-out>observed: arch=sm_90, celsius=45, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16
ran on: vm GPU 0
log: cells/collectives-devices-1-graph-none-kernel-all_reduce-96802676/output.log
</system-out></testcase>
<testcase name="collectives[devices=1,graph=capture,kernel=all_reduce]" classname="gauntlet.collectives" time="0.001"><system-out>observed: arch=sm_90, celsius=45, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16
ran on: vm GPU 0
log: cells/collectives-devices-1-graph-capture-kernel-all_reduce-ee333ca7/output.log
</system-out></testcase>
<testcase name="collectives[devices=1,graph=staged,kernel=all_reduce]" classname="gauntlet.collectives" time="0.001"><system-out>observed: arch=sm_90, celsius=45, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16
ran on: vm GPU 0
log: cells/collectives-devices-1-graph-staged-kernel-all_reduce-36f3247c/output.log
</system-out></testcase>
<testcase name="collectives[devices=2,graph=none,kernel=all_reduce]" classname="gauntlet.collectives" time="0.926"><system-out>note: shared GPU
observed: algorithm=ring, arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16, protocol=ll+simple, transport=socket
ran on: vm GPU 0
log: cells/collectives-devices-2-graph-none-kernel-all_reduce-fb27eaed/output.log
</system-out></testcase>
<testcase name="collectives[devices=2,graph=capture,kernel=all_reduce]" classname="gauntlet.collectives" time="0.064"><system-out>note: shared GPU
observed: algorithm=ring, arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16, protocol=ll+simple, transport=socket
ran on: vm GPU 0
log: cells/collectives-devices-2-graph-capture-kernel-all_reduce-6bf9d3f3/output.log
</system-out></testcase>
<testcase name="collectives[devices=2,graph=staged,kernel=all_reduce]" classname="gauntlet.collectives" time="0.064"><system-out>note: shared GPU
observed: algorithm=ring, arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16, protocol=ll+simple, transport=socket
ran on: vm GPU 0
log: cells/collectives-devices-2-graph-staged-kernel-all_reduce-647aa0fd/output.log
</system-out></testcase>
<testcase name="collectives[devices=1,graph=none,kernel=all_gather]" classname="gauntlet.collectives" time="0.001"><system-out>observed: arch=sm_90, celsius=45, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16
ran on: vm GPU 0
log: cells/collectives-devices-1-graph-none-kernel-all_gather-99e5fc42/output.log
</system-out></testcase>
<testcase name="collectives[devices=1,graph=capture,kernel=all_gather]" classname="gauntlet.collectives" time="0.001"><system-out>observed: arch=sm_90, celsius=45, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16
ran on: vm GPU 0
log: cells/collectives-devices-1-graph-capture-kernel-all_gather-bfde00c2/output.log
</system-out></testcase>
<testcase name="collectives[devices=1,graph=staged,kernel=all_gather]" classname="gauntlet.collectives" time="0.001"><system-out>observed: arch=sm_90, celsius=45, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16
ran on: vm GPU 0
log: cells/collectives-devices-1-graph-staged-kernel-all_gather-71bbc545/output.log
</system-out></testcase>
<testcase name="collectives[devices=2,graph=none,kernel=all_gather]" classname="gauntlet.collectives" time="0.017"><system-out>note: shared GPU
observed: algorithm=pat+ring, arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16, protocol=ll+simple, transport=socket
ran on: vm GPU 0
log: cells/collectives-devices-2-graph-none-kernel-all_gather-b9f51d4e/output.log
</system-out></testcase>
<testcase name="collectives[devices=2,graph=capture,kernel=all_gather]" classname="gauntlet.collectives" time="0.036"><system-out>note: shared GPU
observed: algorithm=pat+ring, arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16, protocol=ll+simple, transport=socket
ran on: vm GPU 0
log: cells/collectives-devices-2-graph-capture-kernel-all_gather-82d5a985/output.log
</system-out></testcase>
<testcase name="collectives[devices=2,graph=staged,kernel=all_gather]" classname="gauntlet.collectives" time="0.036"><system-out>note: shared GPU
observed: algorithm=pat+ring, arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, nccl=2.28.3, pcie=x16, protocol=ll+simple, transport=socket
ran on: vm GPU 0
log: cells/collectives-devices-2-graph-staged-kernel-all_gather-3f7d4a1c/output.log
</system-out></testcase>
</testsuite>
<testsuite name="shared-graph" tests="6" failures="1" errors="0" time="1.691" skipped="0" timestamp="2027-01-02T10:12:09Z">
<properties><property name="note" value="9 cells ran with ranks sharing a GPU, which tests no link."/></properties>
<testcase name="shared-graph[devices=1,graph=capture,kernel=fault_shared_staged_graph]" classname="gauntlet.shared-graph" time="0.299"><system-out>observed: arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, pcie=x16
ran on: vm GPU 0
log: cells/shared-graph-devices-1-graph-capture-kernel-fault_shared_staged_graph-5c9b3e22/output.log
</system-out></testcase>
<testcase name="shared-graph[devices=1,graph=staged,kernel=fault_shared_staged_graph]" classname="gauntlet.shared-graph" time="0.001"><system-out>observed: arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, pcie=x16
ran on: vm GPU 0
log: cells/shared-graph-devices-1-graph-staged-kernel-fault_shared_staged_graph-4422f4e8/output.log
</system-out></testcase>
<testcase name="shared-graph[devices=1,graph=staged_ex,kernel=fault_shared_staged_graph]" classname="gauntlet.shared-graph" time="0.001"><system-out>observed: arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, pcie=x16
ran on: vm GPU 0
log: cells/shared-graph-devices-1-graph-staged_ex-kernel-fault_shared_staged_graph-a15c3eb7/output.log
</system-out></testcase>
<testcase name="shared-graph[devices=2,graph=capture,kernel=fault_shared_staged_graph]" classname="gauntlet.shared-graph" time="0.386"><system-out>note: shared GPU
observed: arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, pcie=x16
ran on: vm GPU 0
log: cells/shared-graph-devices-2-graph-capture-kernel-fault_shared_staged_graph-13cb9ca8/output.log
</system-out></testcase>
<testcase name="shared-graph[devices=2,graph=staged,kernel=fault_shared_staged_graph]" classname="gauntlet.shared-graph" time="0.657"><failure type="graph-error" message="failed (graph-error): rank 1: cudaGraphExecMemcpyNodeSetParams1D failed with cudaErrorInvalidValue: invalid argument">rank 1: cudaGraphExecMemcpyNodeSetParams1D failed with cudaErrorInvalidValue: invalid argument

detail: call
advice: Run without graphs (graph: none), to see whether the work itself is sound.
note: shared GPU
attempts: failed 2 of 2 runs
log of a failed run: cells/shared-graph-devices-2-graph-staged-kernel-fault_shared_staged_graph-db81e649/attempt-2/output.log
observed: celsius=46, driver=580.178.04, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, pcie=x16
ran on: vm GPU 0
log: cells/shared-graph-devices-2-graph-staged-kernel-fault_shared_staged_graph-db81e649/output.log
bug report: cells/shared-graph-devices-2-graph-staged-kernel-fault_shared_staged_graph-db81e649
reproduce: gauntlet run matrices/examples/small-run.yaml --share-gpus --only 'shared-graph[devices=2,graph=staged,kernel=fault_shared_staged_graph]'

[gauntlet] 0.000 s rank 0: launching through the call site's graph
[gauntlet] 0.124 s rank 1: launching through the call site's graph
rank 1: cudaGraphExecMemcpyNodeSetParams1D failed with cudaErrorInvalidValue: invalid argument
</failure><rerunFailure type="graph-error" message="rank 1: cudaGraphExecMemcpyNodeSetParams1D failed with cudaErrorInvalidValue: invalid argument">rank 1: cudaGraphExecMemcpyNodeSetParams1D failed with cudaErrorInvalidValue: invalid argument
log: cells/shared-graph-devices-2-graph-staged-kernel-fault_shared_staged_graph-db81e649/attempt-2/output.log</rerunFailure></testcase>
<testcase name="shared-graph[devices=2,graph=staged_ex,kernel=fault_shared_staged_graph]" classname="gauntlet.shared-graph" time="0.348"><system-out>note: shared GPU
observed: arch=sm_90, celsius=46, code=sass, cuda=13.0, driver=580.178.04, driver_cuda=13.0, gpu=NVIDIA H100 80GB HBM3, gpu_arch=sm_90, pcie=x16
ran on: vm GPU 0
log: cells/shared-graph-devices-2-graph-staged_ex-kernel-fault_shared_staged_graph-61e722ac/output.log
</system-out></testcase>
</testsuite>
</testsuites>
