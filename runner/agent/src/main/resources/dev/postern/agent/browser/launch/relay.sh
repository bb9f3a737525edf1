#!/bin/sh
# Playwright starts this as if it were Chromium. It hands the arguments and the DevTools pipe
# (descriptors 3 and 4) to shim.sh in the browser's container. A TCP port would not do, since the
# application shares localhost.
directory=$(dirname "$0")
printf '%s\n' "$@" >"$directory/arguments"
cat <&3 >"$directory/input" 4>&- &
input=$!
cat <"$directory/errors" >&2 3<&- 4>&- &
cat <"$directory/output" >&4
# Playwright waits for whatever holds its pipes, even after Chromium has ended.
kill "$input"
