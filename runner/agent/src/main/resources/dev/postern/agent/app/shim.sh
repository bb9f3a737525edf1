# shellcheck shell=sh
# Runs the agent's commands beside the application. It needs only a POSIX sh. $1 is a directory that
# this side sees read-only, which does not stop it from using the pipes there.
directory=$1

# In a session of its own, a command's "kill 0" cannot end the shim.
detach=
command -v setsid >/dev/null 2>&1 && detach=setsid

# How many processes the kernel has killed here for want of memory, under either kind of cgroup.
count_kills() {
  kills=0
  for events in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    [ -r "$events" ] && while read -r name count; do
      [ "$name" = oom_kill ] && kills=$count
    done <"$events"
  done
}

# A command's status is its exit code, with 256 added if it failed after such a kill.
run() {
  count_kills
  before=$kills
  $detach sh "$directory/$1.sh" </dev/null >"$directory/output" 2>&1 3>&-
  status=$?
  count_kills
  echo "$1 $((status != 0 && kills > before ? status + 256 : status))" >&3
}

serve() {
  while read -r number; do
    run "$number" &
  done
}

# Waiting here, and not in "read", also reaps orphans when this is a container's first process.
serve <"$directory/commands" 3>"$directory/statuses" &
wait "$!"
