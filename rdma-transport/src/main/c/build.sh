#!/bin/sh
# Compiles the built-in binding into FOLDER/linux-ARCH/, for Maven to put in the jar.
#
#   JAVA_HOME=... HOST_ARCH=amd64 HOST_CC=cc [AARCH64_CC=...] build.sh FOLDER
set -eu
folder=$1
source=$(dirname "$0")/verbs.c

# compile COMPILER ARCH
compile() {
  mkdir -p "$folder/linux-$2"
  "$1" -std=gnu11 -O2 -Wall -Wextra -Wno-unused-parameter -shared -fPIC -fvisibility=hidden -s \
    -I"$JAVA_HOME/include" -I"$JAVA_HOME/include/linux" "$source" \
    -o "$folder/linux-$2/libmultirail-verbs.so" -lrdmacm -libverbs -ldl
}

rm -rf "$folder"/linux-*
if echo '#include <rdma/rdma_cma.h>' | "$HOST_CC" -E - >/dev/null 2>&1; then
  compile "$HOST_CC" "$HOST_ARCH"
else
  missing="a C compiler ($HOST_CC) and the rdma-core headers (Debian: gcc libibverbs-dev librdmacm-dev; RHEL: gcc rdma-core-devel)"
  if [ "${CI-}" = true ]; then
    echo "[ERROR] CI=true demands the RDMA binding, which needs $missing." >&2
    exit 1
  fi
  echo "[WARNING] Building a TCP-only jar. RDMA needs Linux, $missing." >&2
fi
[ -z "${AARCH64_CC-}" ] || compile "$AARCH64_CC" aarch64
