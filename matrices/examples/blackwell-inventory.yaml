nodes:
  - {name: workstation, cpus: 32, driver: 580.65.06, gpus: {arch: sm_120, name: NVIDIA RTX PRO 6000 Blackwell}}
