#!/usr/bin/env bash
# Usage: with_slurm.sh COMMAND...
# Runs the command beside a Slurm of one node, which listens only on the loopback address and keeps
# its configuration, key and state in a temporary folder. The system's own Slurm is left alone.
set -euo pipefail
PATH=$PATH:/usr/sbin

# The daemons listen on the address of the host's name. Where that is another, they get a name of
# their own.
read -r address _ < <(getent ahostsv4 "$(hostname)") || address=
if [[ $address != 127.* && $(hostname) != localhost ]]; then
    isolate=(unshare --uts)
    ((EUID == 0)) || isolate+=(--map-root-user)
    exec "${isolate[@]}" bash -c 'hostname localhost && exec "$@"' - "$0" "$@"
fi

folder=$(mktemp -d "${TMPDIR:-/tmp}/podsim-slurm.XXXXXX")
daemons=()
export SLURM_CONF=$folder/slurm.conf

# shellcheck disable=SC2317 # the trap calls it
stop() {
    local status=$? i
    if ((${#daemons[@]} == 3)); then
        timeout 10 scancel --quiet --user="$(id -un)" || true
    fi
    for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
        kill "${daemons[i]}" 2>/dev/null || true
        wait "${daemons[i]}" || true
    done
    ((status == 0)) || tail -n 20 "$folder"/*.log >&2
    rm -rf "$folder"
}
trap stop EXIT

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 60))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "$1 did not start" >&2 && exit 1; }
        sleep 0.2
    done
}

# shellcheck disable=SC2317 # await calls it
node_is_idle() {
    [[ $(sinfo --noheader --format=%T) == idle ]]
}

read -r controller_port node_port < <(python3 -c '
import socket
ends = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(end.getsockname()[1] for end in ends))')

mkdir "$folder/state" "$folder/spool"
cat >"$SLURM_CONF" <<END
ClusterName=podsim
SlurmctldHost=$(hostname -s)($address)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=$address CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
END

(umask 077 && head -c 128 /dev/urandom >"$folder/munge.key")
chmod 711 "$folder"
munged --foreground --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
    --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed" &>"$folder/munged.log" &
daemons+=($!)
await munged test -S "$folder/munge.socket"
slurmctld -D &>"$folder/slurmctld.log" &
daemons+=($!)
slurmd -D &>"$folder/slurmd.log" &
daemons+=($!)
await Slurm node_is_idle

"$@"
