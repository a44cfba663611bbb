#!/usr/bin/env bash
# Reaches a stand-in runner through a real sshd, or a real one-node Slurm, that it starts on loopback.
#   remote_test.sh ssh|slurm BIN_FOLDER        Exits with 77 where the server is not installed or cannot be run.
set -euo pipefail
bin=$2
work=$(mktemp -d)
chmod 755 "$work"
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
PATH=$PATH:/usr/sbin
port=$((20000 + $$ % 10000))

need() { for tool; do command -v "$tool" >/dev/null || exit 77; done; }
expect() { grep -q -- "$2" "$work/$1" || { echo "no '$2' in $1:" && cat "$work"/{out,err,*.log} && exit 1; }; }
await() {
  for _ in {1..300}; do
    "$@" &>/dev/null && return
    sleep 0.1
  done
  echo "in vain: $*" && cat "$work"/*.log && exit 1
}
# attempt STATUS ARGUMENTS...
attempt() {
  local status=0
  "$bin/warpdial" "${@:2}" >"$work/out" 2>"$work/err" || status=$?
  ((status == $1)) || { echo "status $status of: ${*:2}" && cat "$work"/{out,err} && exit 1; }
}

echo '__global__ void k(const float* in, volatile float* out, int spins) { do out[threadIdx.x] = in[threadIdx.x]; while (spins); }' >"$work/k.cu"
kernel=("$work/k.cu" --block 64 --grid 1 --bytes 512)

# serves PREFIX: data goes there and back, a GPU is chosen, and the counters are read.
serves() {
  local runner="$1 $bin/warpdial-stand-in-runner"
  attempt 0 trace "${kernel[@]}" --arg spins=0 --arg 'in=f32[200000]' --arg 'out=f32[64]' --dump "$work/data"
  attempt 0 run "${kernel[@]}" --arg spins=0 --arg "in=$work/data/in.npy" --expect "out=$work/data/out.npy" --runner "$runner" --device 1
  expect out 'measured on the Second stand-in GPU'
  expect out 'as expected'
  attempt 0 validate "${kernel[@]}" --arg spins=0 --runner "$runner"
  expect out 'global_store_sectors  *8  *8  *equal'
  attempt 2 run copy --runner "$1 echo warpdial-runner protocol 0"
  expect err 'another version'
}

# The stand-in runs a kernel on the CPU, so a worker that has used two seconds of it is in the endless one.
runs_kernel() { (($(ps -o cputimes= -p "$(pgrep -nf "$work/marked-runner --worker")") >= 2)); }

# drops PREFIX COMMAND...: the command ends the connection while a kernel runs.
drops() {
  (await pgrep -f "$work/marked-runner --worker" && await runs_kernel && "${@:2}") &
  cp "$bin/warpdial-stand-in-runner" "$work/marked-runner"
  attempt 2 run "${kernel[@]}" --arg spins=1 --time-limit 60 --runner "$1 $work/marked-runner"
  expect err 'was lost'
  await bash -c "! pgrep -f '^$work/marked-runner'"
}

if [[ $1 == ssh ]]; then
  need sshd ssh ssh-keygen pgrep
  ((EUID != 0)) || mkdir -p /run/sshd
  for key in host user; do ssh-keygen -q -t ed25519 -N '' -f "$work/$key"; done
  echo 'Authorised users only' >"$work/banner"
  cat >"$work/sshd.conf" <<EOF
ListenAddress 127.0.0.1:$port
HostKey $work/host
AuthorizedKeysFile $work/user.pub
StrictModes no
PidFile none
UsePAM yes
Banner $work/banner
ForceCommand printf 'Welcome\\nLast login: never'; cd $work; eval "\$SSH_ORIGINAL_COMMAND"
EOF
  "$(command -v sshd)" -D -f "$work/sshd.conf" -E "$work/sshd.log" &
  servers+=($!)
  ssh="ssh -F none -i $work/user -p $port -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=$work/known 127.0.0.1"
  await bash -c "$ssh true"
  serves "$ssh"
  # As after scripts/install --runner, whose folder is not on the PATH of a command over ssh.
  mkdir -p "$work/.local/bin" && ln -s "$bin/warpdial-stand-in-runner" "$work/.local/bin/warpdial-runner"
  attempt 0 devices --runner "$ssh warpdial-runner"
  expect out 'Second stand-in GPU'
  drops "$ssh" pkill -KILL -P "${servers[0]}"
else
  need slurmctld slurmd srun munged pgrep
  ((EUID == 0)) || exit 77
  head -c 128 /dev/urandom >"$work/munge.key" && chmod 600 "$work/munge.key"
  munged -F -f --key-file="$work/munge.key" --socket="$work/munge" --pid-file="$work/munge.pid" --seed-file="$work/seed" 2>"$work/munge.log" &
  servers+=($!)
  export SLURM_CONF=$work/slurm.conf
  cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work/munge
StateSaveLocation=$work
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/controller.pid
SlurmdPidFile=$work/node.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1 State=IDLE
PartitionName=all Nodes=localhost Default=YES
EOF
  await test -S "$work/munge"
  slurmctld -D &>"$work/controller.log" &
  servers+=($!)
  slurmd -D -N localhost &>"$work/node.log" &
  servers+=($!)
  await bash -c 'sinfo -h | grep -w idle'
  serves srun

  # The node is taken for longer than the runner would be waited for, were it not in the queue.
  srun sleep 3 &
  await bash -c 'squeue -h -t R | grep sleep'
  attempt 0 run "${kernel[@]}" --arg spins=0 --runner-timeout 1 --runner "srun $bin/warpdial-stand-in-runner"
  expect err 'queued'
  drops srun scancel --me
fi
