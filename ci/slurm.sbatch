#!/usr/bin/env bash
# usage: sbatch slurm.sbatch MATRIX [OPTION...]
# One task on each node holds all of that node's GPUs and cores. Submit it again to go on where it stopped.
#SBATCH --job-name=gauntlet
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=2:00:00
# Two minutes before the limit, Gauntlet stops its cells and writes its reports.
#SBATCH --signal=USR1@120
set -euo pipefail

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_ON_NODE" gauntlet run --resume "$@"
