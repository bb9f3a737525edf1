# shellcheck shell=sh

# earlier_python 3.N: the installed Python that is nearest to that release and not before it. It prints nothing
# if that is the default one. Every runtime has its system's Python beside the default.
earlier_python() {
  minor=${1#3.}
  default=$(python3 -c 'import sys; print(sys.version_info[1])')
  [ "$minor" -ge 8 ] || minor=8
  while [ "$minor" -lt "$default" ]; do
    # A version manager's shim may stand for a release that is not in use.
    "python3.$minor" -c 'import ssl, sys, venv; print(sys.executable)' 2>/dev/null && return
    minor=$((minor + 1))
  done
}
