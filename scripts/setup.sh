# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, finds or fetches NVRTC, and builds.
# All of it talks on standard error, so that `scripts/run … --json` prints only JSON.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${WARPDIAL_BUILD:-$root/build}

runner_packages=(g++ cmake ninja-build ccache libcereal-dev nlohmann-json3-dev libfmt-dev libmuparser-dev libxxhash-dev
  libicu-dev libdtl-dev)
# shellcheck disable=SC2034
app_packages=("${runner_packages[@]}" qt6-base-dev qt6-svg-dev qt6-qpa-plugins qt6-wayland libgl-dev libqcustomplot-dev
  libqscintilla2-qt6-dev libcli11-dev libdw-dev libelf-dev fonts-dejavu-core fonts-inter fonts-jetbrains-mono)
# shellcheck disable=SC2034
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev git procps locales desktop-file-utils appstream file dpkg-dev)
# shellcheck disable=SC2034
lint_packages=(git clang-format shellcheck python3-venv)
# For the tests of remote runners. They are skipped without these, which start services when they are installed.
# shellcheck disable=SC2034
server_packages=(openssh-client openssh-server munge slurmctld slurmd slurm-client)
torch_packages=(python=3.12 pip 'pytorch=2.13.0=cpu_generic*' numpy=2)

say() { echo "warpdial: $*" >&2; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    say "this needs root, and there is no sudo. As root, run: $*"
    return 1
  fi
}

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu; assuming that you have the equivalents of: $*"
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing with apt-get: ${missing[*]}"
  if [[ -z ${WARPDIAL_APT_UPDATED:-} ]]; then
    as_root apt-get update -qq >&2 || say "the package lists could not be updated; trying with the old ones"
    export WARPDIAL_APT_UPDATED=yes
  fi
  # In CI, the lint and the tests may both be installing.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends \
    "${missing[@]}" >&2 || {
    say "the packages could not be installed. Warpdial needs Debian 12, Ubuntu 24.04, or later."
    return 1
  }
}

# Prints "COMPUTE_CAPABILITY DRIVER", such as "86 580", for each GPU.
list_gpus() {
  { nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null || true; } |
    sed -nE 's/^([0-9]+)\.([0-9]), *([0-9]+).*/\1\2 \3/p'
}

# Whether CUDA of that version (12090 is 12.9) suits every GPU and the driver.
suits_gpus() {
  local capability driver
  while read -r capability driver; do
    if (($1 >= 13000 && (capability < 75 || driver < 580))); then return 1; fi
  done < <(list_gpus)
}

find_toolkit() {
  local folder version nvcc
  nvcc=$(command -v nvcc) && nvcc=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
  for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "$nvcc" /usr/local/cuda /usr; do
    [[ -n $folder && -f $folder/include/nvrtc.h && -f $folder/include/cuda.h ]] || continue
    version=$(sed -nE 's/^#define CUDA_VERSION +([0-9]+).*/\1/p' "$folder/include/cuda.h")
    # An older one has neither sm_120 nor the part of CUPTI that reads the counters.
    if ((version >= 12080 && version < 14000)) && suits_gpus "$version"; then
      echo "$folder"
      return
    fi
    say "the CUDA Toolkit in $folder does not suit Warpdial, this GPU or its driver"
  done
  return 1
}

# install_wheels NAME: makes $build/NAME hold the wheels of resources/wheels/NAME.txt.
install_wheels() {
  local folder=$build/$1 wheels
  mapfile -t wheels < <(grep -v '^#' "$root/resources/wheels/$1.txt")
  [[ $(cat "$folder/installed" 2>/dev/null) != "${wheels[*]}" ]] || return 0
  python3 -m pip --version &>/dev/null || install_packages python3-pip || return
  say "fetching NVIDIA's wheels from PyPI into $folder: ${wheels[*]}"
  rm -rf "$folder.part"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
    --target "$folder.part" "${wheels[@]}" >&2 || return
  echo "${wheels[*]}" >"$folder.part/installed"
  rm -rf "$folder"
  mv "$folder.part" "$folder"
}

# Prints the folders of the wheels of CUDA 12 or 13, separated by semicolons.
fetch_wheels() {
  local folder=$build/cuda-$1
  install_wheels "cuda-$1" || return
  local folders=("$folder"/nvidia/cu*)
  (IFS=';' && echo "${folders[*]}")
}

# python_environment NAME PACKAGE...: makes $build/python/NAME hold just those packages from PyPI. PyTorch's CPU build is
# not on PyPI, so the environment named torch starts from conda-forge's.
python_environment() {
  local name=$1 folder=$build/python/$1
  shift
  [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]] || return 0
  say "installing into $folder: $*"
  rm -rf "$folder"
  if [[ $name == torch ]]; then
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "${torch_packages[@]}" >&2 || return
  else
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv || return
    python3 -m venv "$folder" || return
  fi
  PIP_ROOT_USER_ACTION=ignore "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary=:all: \
    --no-compile "$@" >&2 || return
  echo "$*" >"$folder/installed"
}

cuda_roots() {
  case ${WARPDIAL_CUDA:-} in
    '') find_toolkit && return ;;
    wheels) ;;
    *) say "WARPDIAL_CUDA must be 'wheels' or unset" && return 1 ;;
  esac
  if suits_gpus 13000; then fetch_wheels 13; else fetch_wheels 12; fi
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 roots options
  shift
  roots=$(cuda_roots) || return
  options=("-DWARPDIAL_CUDA_ROOTS=$roots" "$@")
  [[ -f $folder/CMakeCache.txt ]] || options+=(-G Ninja)
  cmake -S "$root" -B "$folder" --log-level=WARNING "${options[@]}" | sed '/^-- /d' >&2
}
