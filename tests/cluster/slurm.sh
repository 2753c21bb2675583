#!/usr/bin/env bash
# Analyses a corpus through a real Slurm on loopback, cancels one task midway, and holds the stored
# answers against a local run's. Needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
#
#   slurm.sh BUILD PATH...
set -euo pipefail
bin=$(realpath "$1")/bin
mapfile -t corpus < <(realpath "${@:2}")
work=$(mktemp -d)
started=()
trap 'kill "${started[@]}"; wait; rm -r "$work"' EXIT
cd "$work"
chmod 755 .
export SLURM_CONF=$work/slurm.conf SCEVTRACK_HOME=$work/home

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=localhost Default=YES
END
eventually() {
  for _ in {1..1200}; do
    ! "$@" || return 0
    sleep 0.05
  done
  return 1
}
start() {
  "$@" >>"$(basename "$1").log" 2>&1 &
  started+=($!)
}
mungekey --keyfile munge.key
start munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed"
eventually test -S munge.socket
start slurmctld -D
start slurmd -D -N localhost
start "$bin/scevtrack" serve --listen 127.0.0.1:0 --http off --jobs 0
eventually grep -qs Listening scevtrack.log
reach=(--server "$(sed -n 's/^Listening on //p' scevtrack.log)")
"$bin/scevtrack" token add nodes --role worker >worker.token

"$bin/scevtrack-slurm" --tasks 3 --worker-token-file worker.token "${corpus[@]}" --commit slurm \
  --engine llvm "${reach[@]}" &
submitter=$!
under_way() { "$bin/scevtrack" runs --json "${reach[@]}" | grep -q '"modules_done":[1-9][0-9]'; }
eventually under_way
scancel "$(squeue --noheader --states=RUNNING --format=%i | head -1)"
wait $submitter
grep worker_lost scevtrack.log
drained() { [[ -z $(squeue --noheader) ]]; }
eventually drained

"$bin/scevtrack" run "${corpus[@]}" --commit local --engine llvm
answers() { "$bin/scevtrack" show "$1" --values --json | sed 's/"analysis_seconds":[^,}]*//g'; }
cmp <(answers slurm) <(answers local)
echo "The answers are equal"
