# shellcheck shell=sh
# Runs Chromium in the browser's container, with the arguments and pipes of relay.sh.
directory=$1

launch() {
  set --
  while IFS= read -r argument; do set -- "$@" "$argument"; done <"$directory/arguments"
  exec 3<"$directory/input" 4>"$directory/output" 2>"$directory/errors"
  sh "$directory/trust.sh" && exec "${POSTERN_CHROMIUM:-chromium-headless-shell}" "$@"
}

launch &
wait "$!"
