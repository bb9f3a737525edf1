#!/bin/bash
# Joins standard input and output to the host $1, port $2, through the agent's proxy. It is for ssh
# and git://, which know no HTTP proxy.
set -e
exec 3<>"/dev/tcp/127.0.0.1/$POSTERN_PROXY_PORT"
host=$1
[[ $host != *:* ]] || host=[$host]
printf 'CONNECT %s:%s HTTP/1.1\r\n\r\n' "$host" "$2" >&3

read -r _ status _ <&3
while read -r line <&3 && [[ $line != $'\r' ]]; do :; done
if [[ $status != 200 ]]; then
  echo "fatal: unable to connect to $host:$2" >&2
  exit 1
fi

cat <&3 &
trap 'kill $! 2>/dev/null || true' EXIT
exec >&-
cat >&3
