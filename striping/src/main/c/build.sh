#!/bin/sh
# Compiles the calls into the kernel into FOLDER/linux-ARCH/, for each architecture that has a compiler here.
#
#   JAVA_HOME=... build.sh FOLDER
set -eu
folder=$1
sources=$(dirname "$0")

rm -rf "$folder"/linux-*
for target in x86_64:amd64 aarch64:aarch64; do
  machine=${target%:*}
  into=$folder/linux-${target#*:}
  compiler=$machine-linux-gnu-gcc
  [ "$(uname -sm)" != "Linux $machine" ] || compiler=${CC:-cc}
  if command -v "$compiler" >/dev/null && echo '#include <linux/netlink.h>' | "$compiler" -E - >/dev/null 2>&1; then
    mkdir -p "$into"
    "$compiler" -std=gnu11 -O2 -Wall -Wextra -Wno-unused-parameter -shared -fPIC -fvisibility=hidden -s \
      -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" "$sources"/*.c -o "$into/libmultirail-host.so"
  fi
done
if ! ls "$folder"/linux-* >/dev/null 2>&1; then
  echo "[WARNING] Without Linux and a C compiler this jar cannot look up routes, so it stripes only over the NICs that include names." >&2
  [ "${CI-}" != true ]
fi
