#!/bin/sh
# Chromium refuses to sandbox itself as root, so root runs it as nobody in a user namespace.
exec unshare --user --map-user=65534 --map-group=65534 "$POSTERN_CHROMIUM" "$@"
