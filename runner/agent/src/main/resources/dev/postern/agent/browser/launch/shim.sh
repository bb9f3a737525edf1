# shellcheck shell=sh
# Runs Chromium in the browser's container, with the arguments and pipes of relay.sh: first with its
# own sandbox, and then, if that did not start and the agent asks, without.
directory=$1
launch() {
  pipes=$directory/$1
  set --
  while IFS= read -r argument; do set -- "$@" "$argument"; done <"$pipes/arguments"
  exec 3<"$pipes/input" 4>"$pipes/output" 2>"$pipes/errors"
  # The usual seccomp profile denies user namespaces. Asking is cheaper than having Chromium crash.
  if [ "$pipes" = "$directory/sandboxed" ] && command -v unshare >/dev/null; then
    unshare --user true || exit
  fi
  sh "$directory/trust.sh" && exec "${POSTERN_CHROMIUM:-chromium-headless-shell}" "$@"
}
# A project's own tests get a copy, since whoever drives a browser can read its container's files.
{
  read -r target <"$directory/copy"
  sh "$directory/copy.sh" "$target" >"$target/errors" 2>&1
  echo "$?" >"$target/status"
} &
launch sandboxed &
wait "$!"
status=$?
[ -e "$directory/started" ] && exit "$status"
launch unsandboxed &
wait "$!"
