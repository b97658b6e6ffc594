"""One step of data-parallel training, whose averaged gradient is known. Start it with torchrun."""

import os

import torch
import torch.distributed as dist


def main() -> None:
    rank, ranks = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    if "GAUNTLET_SHARED_GPU" in os.environ:
        # NCCL before 2.30.3 lets ranks share a GPU only if each seems to be on a host of its own.
        os.environ["NCCL_HOSTID"] = f"rank-{rank}"
    device = torch.device("cuda", int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    torch.cuda.set_device(device)
    dist.init_process_group("nccl")
    layer = torch.nn.Linear(256, 1, bias=False, device=device)
    model = torch.nn.parallel.DistributedDataParallel(layer)
    model(torch.full((1, 256), rank + 1.0, device=device)).sum().backward()
    assert torch.equal(layer.weight.grad, torch.full_like(layer.weight, (ranks + 1) / 2))
    dist.barrier()
    dist.destroy_process_group()


main()
