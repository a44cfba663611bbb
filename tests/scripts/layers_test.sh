#!/usr/bin/env bash
# The build refuses an include that points the wrong way.
set -euo pipefail
check=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/cmake/CheckLayers.cmake
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect VERDICT FILE HEADER
expect() {
  local verdict=refused
  rm -rf "${work:?}"/*
  mkdir -p "$work/$(dirname "$2")"
  echo "#include $3" >"$work/$2"
  if cmake "-DROOT=$work" -P "$check" 2>/dev/null; then verdict=allowed; fi
  [[ $verdict == "$1" ]] || { echo "$3 in $2 is $verdict" >&2 && exit 1; }
}

expect allowed ui/a.cpp '"engine/base/text.h"'
expect allowed app/a.cpp '"ui/main_window.h"'
expect allowed engine/platform/a.cpp '<unistd.h>'
expect refused engine/base/a.h '"ui/model/scene.h"'
expect refused engine/platform/a.h '<QString>'
expect refused ui/views/a.cpp '"app/options.h"'
expect refused ui/a.cpp '<cuda.h>'
expect refused engine/trace/a.cpp '"engine/analysis/banks.h"'
expect allowed engine/study/a.cpp '"engine/plan/plan.h"'
expect refused engine/plan/a.cpp '"engine/study/curve.h"'
expect refused engine/base/a.cpp '"engine/platform/files.h"'
expect refused engine/compile/a.cpp '"../runner/connection.h"'
expect refused engine/unlisted/a.cpp '<vector>'
expect refused ui/model/a.cpp '"ui/shell/theme.h"'
expect refused ui/views/a.cpp '"ui/main_window.h"'
expect refused app/runner/a.cpp '"ui/model/models.h"'
expect refused engine/runner/a.cpp '<sys/wait.h>'
