"""The peer of gemm: PyTorch's bf16 product, with the same size, data and launch count."""

import torch

SIDE = 8192
LAUNCHES = 25


def teraflops(left: torch.Tensor, right: torch.Tensor) -> float:
    product = left @ right
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.matmul(left, right, out=product)
    start.record()
    for _ in range(LAUNCHES):
        torch.matmul(left, right, out=product)
    end.record()
    end.synchronize()
    return 2 * SIDE**3 * LAUNCHES / start.elapsed_time(end) / 1e9


def main() -> None:
    left, right = torch.empty(2, SIDE, SIDE, device="cuda").uniform_(-1, 1).bfloat16()
    # Whichever layout suits it better.
    print("gemm_rate", max(teraflops(left, right), teraflops(left, right.T)))


if __name__ == "__main__":
    main()
