#!/bin/sh
#SBATCH --job-name=planfuzz
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --requeue
#SBATCH --open-mode=append
#
# One shard of a campaign. Its arguments are those of submit.
set -eu
dir=$1 shards=$2
shift 2
exec fuzzer "$@" --resume --jobs "$SLURM_CPUS_PER_TASK" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$dir/shards/$SLURM_ARRAY_TASK_ID"
