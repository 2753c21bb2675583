#!/bin/sh
# One task of the array that scevtrack-slurm submits. Arguments: scevtrack, then options of `worker`.
#SBATCH --job-name=scevtrack
#SBATCH --output=scevtrack-%A_%a.log
#SBATCH --requeue
scevtrack=$1
shift
exec "$scevtrack" worker --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
