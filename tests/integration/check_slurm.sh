#!/usr/bin/env bash
# Starts a Slurm of one node on loopback, and holds a sweep on it against a local one.
# usage: check_slurm.sh VP_NPU
set -euo pipefail

program=$(readlink -f "$1")
cluster=$(mktemp -d)
chmod 755 "$cluster"
PATH=$PATH:/usr/sbin
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$cluster"' EXIT

fail() {
  tail -n 20 "$cluster"/*.log >&2
  echo "slurm: FAILED: $1" >&2
  exit 1
}

# eventually WHAT COMMAND
eventually() {
  for _ in {1..600}; do
    "${@:2}" >/dev/null 2>&1 && return
    sleep 0.1
  done
  fail "$1"
}

free_port() {
  python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

export SLURM_CONF=$cluster/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
mungekey --create --keyfile "$cluster/munge.key"
munged --foreground --force --key-file "$cluster/munge.key" --socket "$cluster/munge.socket" \
  --pid-file "$cluster/munged.pid" --seed-file "$cluster/munged.seed" 2>"$cluster/munged.log" &
eventually "munged did not start" munge --no-input --socket "$cluster/munge.socket"
slurmctld -D >"$cluster/slurmctld.log" 2>&1 &
slurmd -D -N localhost >"$cluster/slurmd.log" 2>&1 &
eventually "the node did not come up" is_idle

# Names that a careless job script would run.
work=$cluster/"it's a \$(touch planted) %j folder"
mkdir "$work"
cd "$work"
sweep=(sweep "a b;touch planted.json" --set "description=\"'; touch planted; '\"")
echo '{"base": "tiny", "axes": {"hardware.sram.size_kb": [0, 1, 64], "hardware.cores": [1, 2]}}' \
  >"${sweep[1]}"
"$program" "${sweep[@]}" --out local >/dev/null 2>&1

# The first submitter is killed, and the second finds its job.
scontrol update partitionname=all state=down
"$program" "${sweep[@]}" --out cluster --launcher slurm >/dev/null 2>&1 &
submitter=$!
eventually "no job was submitted" test -s cluster/slurm/job_id
kill -KILL "$submitter"
wait "$submitter" 2>/dev/null || true
scontrol update partitionname=all state=up
"$program" "${sweep[@]}" --out cluster --launcher slurm >"$cluster/sweep.log" 2>&1 ||
  fail "the sweep failed: $(cat cluster/slurm/*.log)"
grep -q "of which 0 ran now" "$cluster/sweep.log" || fail "points ran twice"
cmp local/sweep.json cluster/sweep.json || fail "the tables differ"

rm "$(find cluster/points -name '*.json' -print -quit)"
"$program" "${sweep[@]}" --out cluster --launcher slurm >"$cluster/sweep.log" 2>&1
grep -q "has 1 tasks" "$cluster/sweep.log" || fail "more than the missing point was submitted"
cmp local/sweep.csv cluster/sweep.csv || fail "the tables differ"
[[ -z $(find "$cluster" -name planted) ]] || fail "a name ran as a command"
echo "slurm: all is well"
