# shellcheck shell=sh
# Runs the agent's commands beside the application. It needs only a POSIX sh. $1 is a directory that
# this side sees read-only, which does not stop it from using the pipes there.
directory=$1

# In a session of its own, a command's "kill 0" cannot end the shim.
detach=
command -v setsid >/dev/null 2>&1 && detach=setsid

serve() {
  while read -r number; do
    $detach sh "$directory/$number.sh" </dev/null >"$directory/output" 2>&1 3>&-
    echo "$?" >&3
  done
}

# Waiting here, and not in "read", also reaps orphans when this is a container's first process.
serve <"$directory/commands" 3>"$directory/statuses" &
wait "$!"
