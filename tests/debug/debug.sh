#!/bin/bash
# usage: debug.sh FILE FLAG...
# Builds FILE with clang and Palisade, verifies the DWARF, and runs the file's `// GDB:` commands in gdb.
set -euo pipefail
file=$1
shift
clang-22 -g -w "$@" -c -emit-llvm "$file" -o module.bc
palisade compile module.bc
clang++-22 module.o -o program
llvm-dwarfdump-22 --verify module.o > verdict || { cat verdict; exit 1; }
sed -n 's|^// GDB: ||p' "$file" > commands
gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set print address off' -x commands ./program 2>&1
