# shellcheck shell=sh
# Copies Chromium into the directory $1, with all that it needs to run in any other image: its
# libraries and their loader, its fonts, and the CAs that it trusts.
set -e
target=$1
name=${POSTERN_CHROMIUM:-chromium-headless-shell}
# Debian's command is a script that starts this.
program=/usr/lib/chromium/$name
[ -x "$program" ] || program=$(readlink -f "$(command -v "$name")")

cp -RL "${program%/*}" "$target/bin"
mv "$target/bin/${program##*/}" "$target/bin/program"
mkdir "$target/lib"
libraries() { ldd "$@" 2>/dev/null | sed -n 's|.* => \(/[^ ]*\) .*|\1|p' | sort -u; }
# NSS opens its modules by name, so ldd does not list them.
nss=$(dirname "$(libraries "$program" | grep /libnss3)")
set -- "$nss"/libsoftokn3.so "$nss"/libfreebl*.so "$nss"/libnssckbi.so
cp -L "$@" "$target/lib"
libraries "$program" "$@" "$target"/bin/*.so | xargs cp -L -t "$target/lib"
# Chromium looks for its own files beside the program that the kernel started.
cp -L "$(ldd "$program" | sed -n 's|^[[:space:]]*\(/[^ ]*\) .*|\1|p')" "$target/bin/loader"

cp -RL /usr/share/fonts "$target/fonts"
cp -RL /etc/fonts "$target/fontconfig"
sed -i "s|/usr/share/fonts|$target/fonts|" "$target/fontconfig/fonts.conf"
HOME=$target sh "$(dirname "$0")/trust.sh"

# Its other processes would otherwise be the bare loader.
cat >"$target/child" <<END
#!/bin/sh
FONTCONFIG_PATH=$target/fontconfig exec $target/bin/loader --library-path $target/lib:$target/bin $target/bin/program "\$@"
END
cat >"$target/chromium" <<END
#!/bin/sh
exec $target/child --no-zygote --browser-subprocess-path=$target/child "\$@"
END
chmod +x "$target/child" "$target/chromium"
