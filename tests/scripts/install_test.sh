#!/usr/bin/env bash
# Installs the build in $1 to a prefix, and packages it. Both must do their job from where they lie.
set -euo pipefail
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_DATA_HOME=$work/data XDG_CONFIG_HOME=$work/config
fail() { echo "$*" >&2 && exit 1; }
echo '__global__ void k(float* x) { x[32 * threadIdx.x] = 1; }' >k.cu

cat >main.c <<'END'
#include <cuda_runtime.h>
#include <stdio.h>
int main(void) {
  int count = 0;
  cudaGetDeviceCount(&count);
  printf("%d GPU\n", count);
}
END

check() {
  "$1/bin/warpdial" run transpose --set padding=1 | grep 'GB/s' >/dev/null || fail "no bandwidth from $1"
  "$1/bin/warpdial" trace k.cu | grep '^k.cu:1: advice' >/dev/null || fail "no finding from $1"
  "$1/bin/warpdial" doctor | grep -F "$1/bin/warpdial-runner" >/dev/null || fail "$1 does not use its own runner"
  "$1/bin/warpdial" nvcc main.c -o main
  ldd main | grep -F "$1/lib/warpdial/libwarpdial-runtime.so" >/dev/null || fail "$1 does not link with its own runtime"
  "$1/bin/warpdial" exec --device h100 ./main | grep -x '1 GPU' >/dev/null || fail "$1 runs no program"
  "$1/bin/warpdial" plot transpose --view banks -o banks.png
  desktop-file-validate "$1"/share/applications/*.desktop
  # The project has no home page to name.
  if { appstreamcli validate --no-net "$1"/share/metainfo/*.xml || true; } | grep '^[EW]:' | grep -v url-homepage-missing; then
    fail "the AppStream data is not valid"
  fi
  for file in lib/warpdial/libwarpdial-capture.so share/mime/packages/org.warpdial.Warpdial.xml share/icons/hicolor/scalable/apps/org.warpdial.Warpdial.svg share/doc/warpdial/docs/window.md; do
    [[ -s $1/$file ]] || fail "$1 has no $file"
  done
  for command in $("$1/bin/warpdial" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p'); do
    zgrep -qw "$command" "$1/share/man/man1/warpdial.1.gz" || fail "the man page lacks $command"
  done
  if ldd "$1/bin/warpdial-runner" | grep -i qt; then fail "the runner links Qt"; fi
}

cmake --install "$build" --prefix "$work/any prefix" >/dev/null
mv "$work/any prefix" "$work/moved here"
check "$work/moved here"

command -v dpkg-deb >/dev/null || exit 0
cpack --config "$build/CPackConfig.cmake" -B "$work/package" >/dev/null
[[ $(dpkg-deb --field package/warpdial_*.deb Maintainer) != *@example.org* ]]
depends=$(dpkg-deb --field package/warpdial_*.deb Depends)
for needed in libqt6widgets6 qt6-qpa-plugins libqscintilla2 libqcustomplot libmuparser; do
  [[ $depends == *$needed* ]] || fail "the package does not depend on $needed: $depends"
done
dpkg-deb --extract package/warpdial_*.deb unpacked
check "$work/unpacked/usr"
