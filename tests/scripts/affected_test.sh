#!/usr/bin/env bash
# The lint reads every file that a change can affect, and no other.
set -euo pipefail
affected=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/scripts/affected
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

commit() { git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test; }
git init -q
mkdir a b
echo >a/low.h
echo '#include "a/low.h"' >a/high.h
echo '#include "a/low.h"' >a/low.cpp
echo '#include "a/high.h"' >b/user.cpp
echo >b/alone.cpp
echo >README.md
commit
base=$(git rev-parse HEAD)

# expect FILES [COMMIT]: checks the list, then undoes all changes.
expect() {
  local got
  got=$("$affected" "${2:-$base}" | xargs)
  [[ $got == "$1" ]] || { echo "line ${BASH_LINENO[0]}: got '$got', not '$1'" >&2 && exit 1; }
  git reset -q --hard "$base"
  git clean -qfd
}

expect ""
echo x >>README.md
expect ""
echo x >>b/alone.cpp
expect "b/alone.cpp"
echo x >>a/high.h
expect "b/user.cpp"
echo x >>a/low.h
commit
echo x >>README.md
commit
expect "a/low.cpp b/user.cpp"
echo >b/new.cpp
expect "b/new.cpp"
rm b/alone.cpp
expect ""
git mv a/high.h a/renamed.h
expect "b/user.cpp"
echo >.clang-tidy
expect "a/low.cpp b/alone.cpp b/user.cpp"
echo >b/CMakeLists.txt
expect "a/low.cpp b/alone.cpp b/user.cpp"
expect "a/low.cpp b/alone.cpp b/user.cpp" 0123456789abcdef0123456789abcdef01234567
