# Stands in for a job that crashes unless some of NCCL's settings are changed. It fails on purpose, and
# needs no GPU: `gpus` is only a number to it.
#   gauntlet minimize matrices/examples/nccl-settings.yaml --only gpus=5 --try NCCL_P2P_DISABLE=1 \
#     NCCL_SHM_DISABLE=1 NCCL_CUMEM_ENABLE=0 NCCL_IB_DISABLE=1 NCCL_PROTO=Simple NCCL_ALGO=Ring
matrix:
  gpus: [1, 2, 3, 5]
axes: {gpus: text}
run: |
  crash() {
    echo "RuntimeError: CUDA error: an illegal memory access was encountered"
    exit 1
  }
  ((MATRIX_GPUS < 2)) || [[ $NCCL_SHM_DISABLE == 1 ]] || crash
  ((MATRIX_GPUS < 3)) || [[ $NCCL_IB_DISABLE == 1 && $NCCL_ALGO == Ring ]] || crash
