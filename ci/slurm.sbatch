#!/usr/bin/env bash
# usage: sbatch slurm.sbatch MATRIX [OPTION...]
# One task on each node holds all of that node's GPUs and cores. Results go to results/JOB_ID, or to
# DIR/JOB_ID with --out DIR. Every submission tests everything. A job that is requeued, after preemption,
# a node's failure or `scontrol requeue JOB_ID`, goes on where it stopped.
#SBATCH --job-name=gauntlet
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --exclusive
#SBATCH --time=2:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Two minutes before the limit, Gauntlet stops its cells and writes its reports.
#SBATCH --signal=USR1@120
set -euo pipefail

parent=results
options=()
while (($#)); do
  case $1 in
    --out) parent=${2:?--out needs a folder} && shift ;;
    --out=?*) parent=${1#--out=} ;;
    --resume) echo "a new job has nothing to resume; use: scontrol requeue JOB_ID" >&2 && exit 2 ;;
    *) options+=("$1") ;;
  esac
  shift
done

# A requeued job keeps its id, so this folder never holds another job's passes.
options+=(--out "$parent/$SLURM_JOB_ID")
if ((${SLURM_RESTART_COUNT:-0} > 0)); then options+=(--resume); fi

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_ON_NODE" gauntlet run "${options[@]}"
