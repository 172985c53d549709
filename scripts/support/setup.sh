# shellcheck shell=bash
# Finds or installs what the scripts need, on Debian or Ubuntu. The network is used only for what is missing.
# Debian's packages go to the system as root or with sudo, and otherwise to the prefix, like all the rest.

repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
prefix=${FFTUNE_PREFIX:-${XDG_DATA_HOME:-$HOME/.local/share}/fftune}
unpacked=$prefix/debian
build=$repository/build

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

use_unpacked_packages() {
  [[ -d $unpacked/usr ]] || return 0
  export PATH=$prefix/bin:$unpacked/usr/bin:$PATH
  export LD_LIBRARY_PATH=$unpacked/usr/lib/$HOSTTYPE-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export CMAKE_PREFIX_PATH=$unpacked/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export I18NPATH=$unpacked/usr/share/i18n
}

# A package expects the ones it builds on at absolute paths, and each of those may be in either place.
mend_unpacked_packages() {
  local libraries=$unpacked/usr/lib/$HOSTTYPE-linux-gnu file target
  while IFS= read -r -d '' file; do
    target=$(realpath -m "$file")
    target=${target#"$(realpath "$unpacked")"}
    if [[ -e $unpacked$target ]]; then ln -sfn "$unpacked$target" "$file"; else ln -sfn "$target" "$file"; fi
  done < <(find "$unpacked/usr" -type l \( -lname '/*' -o -xtype l \) -print0)

  [[ -f $libraries/libc.so ]] || return 0
  sed -i -E 's#[^ ]*/(lib[^ /]*\.a)#\1#g' "$libraries/libc.so" "$libraries/libm.so"
}

# Stands in for the names and search paths that a system-wide compiler would have.
wrap_unpacked_compilers() {
  local name driver
  mkdir -p "$prefix/bin"
  for name in cc gcc c++ g++; do
    if [[ $name == *++ ]]; then driver=g++; else driver=gcc; fi
    driver=$(PATH=$unpacked/usr/bin:/usr/bin command -v $driver) || continue
    {
      printf '#!/bin/bash\nLD_LIBRARY_PATH=%q exec' "$unpacked/usr/lib/$HOSTTYPE-linux-gnu"
      printf ' %q' "$driver" -B"$unpacked/usr/lib/$HOSTTYPE-linux-gnu" \
        -idirafter "$unpacked/usr/include/$HOSTTYPE-linux-gnu" -idirafter "$unpacked/usr/include"
      printf ' "$@"\n'
    } > "$prefix/bin/$name"
    chmod +x "$prefix/bin/$name"
  done
}

unpack_packages() {
  local cache=$prefix/apt archive
  local options=(-qq -o Dir::State::Lists="$cache/lists" -o Dir::Cache="$cache" -o Debug::NoLocking=1)
  mkdir -p "$cache"/{lists,archives}/partial "$unpacked"/{usr/{bin,lib},packages}
  ln -sfn usr/lib "$unpacked/lib"
  ln -sfn usr/bin "$unpacked/bin"
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install -y --download-only --no-install-recommends "$@"
  for archive in "$cache"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$unpacked"
  done
  mend_unpacked_packages
  wrap_unpacked_compilers
  (cd "$unpacked/packages" && touch "$@")
  rm -r "$cache"
  use_unpacked_packages
}

# Each argument is PACKAGE, or PACKAGE=COMMAND where that command from any source will do.
need_packages() {
  local wanted package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for wanted; do
    package=${wanted%=*}
    if [[ $wanted == *=* ]] && command -v "${wanted#*=}" > /dev/null; then continue; fi
    if [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2> /dev/null) == installed* ]]; then continue; fi
    [[ -e $unpacked/packages/$package ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  command -v apt-get > /dev/null || die "this is not Debian or Ubuntu; install ${missing[*]} and use CMake"

  if ((EUID != 0)); then as_root=(sudo -n "${as_root[@]}"); fi
  if "${as_root[@]}" true 2> /dev/null; then
    say "Installing ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" apt-get -qq install -y --no-install-recommends "${missing[@]}" > /dev/null
  else
    say "Unpacking ${missing[*]} into $unpacked, for lack of root"
    unpack_packages "${missing[@]}"
  fi
}

# Installs from PyPI into the prefix's virtual environment, or where a leading --target says.
pip_install() {
  say "Installing $*"
  if [[ ! -x $prefix/python/bin/pip ]]; then
    need_packages ca-certificates python3=python3 python3-pip-whl
    # Debian's ensurepip works only if it is installed system-wide; pip also runs straight from its wheel.
    local wheel
    wheel=$(compgen -G "$unpacked/usr/share/python-wheels/pip-*.whl" || compgen -G "/usr/share/python-wheels/pip-*.whl")
    python3 -m venv --without-pip "$prefix/python"
    "$prefix/python/bin/python" "$wheel/pip" install --quiet --upgrade pip
  fi
  "$prefix/python/bin/pip" install --quiet --no-compile --no-cache-dir "$@"
}

# Sets $python to an interpreter that has these distributions, each given as NAME or NAME==VERSION.
# shellcheck disable=SC2034
need_python() {
  local has_all='import sys, importlib.metadata as m
sys.exit(not all(m.version(n).startswith(v) for n, _, v in (a.partition("==") for a in sys.argv[1:])))'
  for python in python3 "$prefix/python/bin/python"; do
    if "$python" -c "$has_all" "$@" 2> /dev/null; then return; fi
  done
  pip_install "$@"
}

need_cmake() {
  local version
  export PATH=$prefix/cmake/cmake/data/bin:$PATH
  version=$(cmake --version 2> /dev/null | grep -oEm1 '[0-9][0-9.]+') || version=0
  if printf '3.25\n%s\n' "$version" | sort --version-sort --check=quiet; then return; fi
  pip_install --target "$prefix/cmake" --upgrade 'cmake<4'
  hash -r
}

# The headers of CUDA 13.0 clash with a glibc that declares rsqrt, as Ubuntu's does from 25.10.
nvcc_compiles() (
  folder=$(mktemp -d)
  trap 'rm -r "$folder"' EXIT
  "$1" -cuda -x cu /dev/null -o "$folder/empty.cpp" &> /dev/null
)

# The folder of a whole CUDA 13 toolkit, if this nvcc belongs to one and works here.
toolkit_of() {
  local top
  [[ $("$1" --version 2> /dev/null) == *"release 13."* ]] || return 1
  top=$("$1" --dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^#\$ TOP=//p')
  [[ -f $top/include/nvrtc.h && -f $top/include/cufft.h && -e $top/lib64/libcudart.so ]] || return 1
  [[ -f $top/include/cupti.h || -f $top/extras/CUPTI/include/cupti.h ]] || return 1
  nvcc_compiles "$1" || return 1
  realpath "$top"
}

install_toolkit() {
  local toolkit=$prefix/cuda/nvidia/cu13 library
  pip_install --target "$prefix/cuda" --upgrade 'cuda-toolkit[cccl,crt,cudart,cufft,cupti,nvcc,nvrtc,nvvm]==13.5.0'
  # Wheels hold no links, and nvcc and the linker look for these.
  for library in "$toolkit"/lib/lib*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done
  ln -sfn lib "$toolkit/lib64"
}

need_toolkit() {
  local nvcc own=$prefix/cuda/nvidia/cu13 toolkit=
  for nvcc in "${CUDACXX:-nvcc}" /usr/local/cuda{,-13*}/bin/nvcc "$own/bin/nvcc"; do
    if toolkit=$(toolkit_of "$nvcc"); then break; fi
  done
  if [[ -z $toolkit ]]; then
    install_toolkit
    toolkit=$own
  fi
  export CUDACXX=$toolkit/bin/nvcc

  [[ -f $toolkit/include/nvml.h || -f $prefix/nvml/nvidia/cu13/include/nvml.h ]] ||
    pip_install --target "$prefix/nvml" 'nvidia-nvml-dev==13.0.*'
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$prefix/nvml
}

# Leaves build/ configured. The arguments go to CMake.
configure() {
  need_packages g++=g++ ninja-build=ninja pkgconf=pkg-config libbenchmark-dev libboost-context-dev libcli11-dev \
    libfftw3-dev libfmt-dev libgmock-dev libgtest-dev libkissfft-dev libsqlite3-dev libxxhash-dev \
    nlohmann-json3-dev
  need_cmake
  need_toolkit
  local options=()
  [[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja)
  [[ ! -d $unpacked/usr ]] || options+=(-DCMAKE_BUILD_RPATH="$unpacked/usr/lib/$HOSTTYPE-linux-gnu")
  cmake -S "$repository" -B "$build" "${options[@]}" --log-level=WARNING "$@" >&2
}

use_unpacked_packages
