#!/bin/sh
# Makes Chromium trust the CAs beside this file. It reads them only from an NSS database in HOME.
set -e
database=$HOME/.pki/nssdb
for authority in "$(dirname "$0")"/authority-*.pem; do
  [ -e "$authority" ] || exit 0
  if [ ! -d "$database" ]; then
    mkdir -p "$database"
    certutil -d "sql:$database" -N --empty-password
  fi
  certutil -d "sql:$database" -A -t C,, -n "${authority##*/}" -i "$authority"
done
