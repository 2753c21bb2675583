#!/usr/bin/env bash
# Stores a run on a server, with a Slurm job array as its workers, and waits for it.
#
#   scevtrack-slurm [--tasks N] [--worker-token-file FILE] [--sbatch OPTION]... RUN-ARGUMENT...
#
# --tasks              the size of the array (default: 8)
# --worker-token-file  a file that the nodes can read (default: that of --token-file)
# --sbatch             an option for sbatch, such as --partition=short or --cpus-per-task=16
# The rest goes to `scevtrack run`, and must have --server.
set -euo pipefail
bin=$(dirname "$(realpath "$0")")
tasks=8 worker_token=() sbatch_options=()

while (($# >= 2)); do
  case $1 in
  --tasks) tasks=$2 ;;
  --worker-token-file) worker_token=(--token-file "$2") ;;
  --sbatch) sbatch_options+=("$2") ;;
  *) break ;;
  esac
  shift 2
done

reach=() token=() offer=()
words=("$@")
for i in "${!words[@]}"; do
  option=("${words[@]:i:2}")
  [[ ${option[0]} != --*=* ]] || option=("${option[0]%%=*}" "${option[0]#*=}")
  case ${option[0]} in
  --server | --ca) reach+=("${option[@]}") ;;
  --token-file) token=("${option[@]}") ;;
  --engine | --meter) offer+=("${option[@]}") ;;
  esac
done
if [[ " ${reach[*]} " != *" --server "* || ! $tasks =~ ^[1-9][0-9]*$ ]]; then
  sed -n '2,/^set /s/^# \?//p' "$0" >&2
  exit 2
fi
((${#worker_token[@]} > 0)) || worker_token=("${token[@]}")

started=$("$bin/scevtrack" run --detach "$@")
echo "$started"
[[ $started =~ \#[0-9]+ ]]
run=${BASH_REMATCH[0]}

# Slurm stores a job's environment, so the submitter's token stays out of it.
if ! job=$(env -u SCEVTRACK_TOKEN sbatch --parsable --array="1-$tasks" "${sbatch_options[@]}" \
  "$bin/../share/scevtrack/worker.sbatch" "$bin/scevtrack" --run "$run" \
  "${reach[@]}" "${offer[@]}" "${worker_token[@]}"); then
  "$bin/scevtrack" cancel "$run" "${reach[@]}" "${token[@]}"
  exit 3
fi
echo "Submitted job array $job"

status=0
"$bin/scevtrack" resume "$run" "${reach[@]}" "${token[@]}" || status=$?
# Tasks that are still queued would start only to find the run done.
scancel --quiet --state=PENDING "${job%%;*}" || true
exit $status
