#!/bin/sh
# Runs ssh with the settings that the agent wrote beside this file, and with no others.
directory=$(dirname "$0")

# ssh refuses to run as a user with no line in the passwd file.
if ! id -un >/dev/null 2>&1; then
  echo "postern:x:$(id -u):$(id -g)::$directory:/bin/sh" >"$directory/passwd"
  export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD="$directory/passwd" NSS_WRAPPER_GROUP=/etc/group
fi
exec ssh -F "$directory/ssh_config" "$@"
