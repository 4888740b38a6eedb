#!/bin/sh
#SBATCH --job-name=planfuzz-merge
#SBATCH --mem=2G
#
# Joins the shards under the folder that is its argument.
exec fuzzer merge --out "$1/merged-$SLURM_JOB_ID" "$1"/shards/*
