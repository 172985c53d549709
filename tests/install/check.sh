#!/usr/bin/env bash
# Usage: check.sh FUNCTION BUILD_FOLDER
set -euxo pipefail

here=$(dirname "$(realpath "$0")")
examples=$here/../../examples
build=$2
work=$build/tests/install/work
prefix="$work/moved here"
libdir=$prefix/${LIBDIR:?}

export FFTUNE_USER_PLANS=$work/plans

# Installed programs must find their own libraries. The build tools may not.
unaided() { env -u LD_LIBRARY_PATH "$@"; }

unpack_archive() {
  rm -rf "$work"
  mkdir -p "$prefix"
  cpack --config "$build/CPackConfig.cmake" -B "$work/archive"
  tar -xf "$work"/archive/*.tar.gz -C "$prefix" --strip-components=1
  rm -rf "$work/archive"
  test -f "$libdir/libfftune.so"
}

library_is_lean() {
  local library=$libdir/libfftune.so.0
  test "$(stat -c %s "$library")" -le 2300000
  diff <(nm -D --defined-only --format=just-symbols "$library" | sort) \
    <(grep -oP '^FFTUNE_API .*?\Kfftune_\w+(?=\()' "$prefix/include/fftune/fftune.h" | sort)
  readelf -d "$library" | grep -oP 'NEEDED.*\[\K[^.]+' > "$work/needed"
  test -z "$(grep -vxE 'lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)|ld-linux.*' "$work/needed")"
}

planner_needs_only_what_it_brings() {
  local planner=$libdir/fftune/libfftune-planner.so
  test -z "$(nm -D --defined-only --format=just-symbols "$planner" | grep -v '^fftune_planner4_')"
  test -z "$(readelf -d "$planner" | grep -oP 'NEEDED.*\[\K[^.]+' |
    grep -vxE 'lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|fmt)|ld-linux.*')"
  unaided ldd "$planner" > "$work/planner libraries"
  test -z "$(grep -E 'libfmt|not found' "$work/planner libraries" | grep -vF "$prefix")"
}

frozen_tables_lie_beside_the_library() {
  local table
  for table in "$here"/../../plans_db/frozen/*.fftune; do cmp "$table" "$libdir/fftune/plans/${table##*/}"; done
}

pkg_config_builds_c99() {
  # pkg-config escapes the space in the prefix, and xargs reads that.
  PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs fftune |
    xargs cc -std=c99 -pedantic -Wall -Werror "$examples/minimal.c" -o "$work/minimal" \
      -isystem "$CUDA_HOME/include" -L"$CUDA_HOME/lib64" -lcudart
}

build_project() {
  cmake -S "$1" -B "$work/$2" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" "${@:3}"
  cmake --build "$work/$2"
}

table_links_into_a_program() {
  local table="$work/a table's copy.fftune"
  cp "$here/../runtime/version1.fftune" "$table"
  build_project "$here/embedded" embedded -DTABLE="$table"
  truncate -s -1 "$table"
  unaided "$work/embedded/embedded"
  cmake --build "$work/embedded"
  test "$(unaided "$work/embedded/embedded" | grep -c 'the table is damaged')" = 1
}

examples_build() { build_project "$examples" examples; }

examples_run_on_the_gpu() {
  nvidia-smi -L || exit 77
  unaided "$work/examples/minimal"
  unaided "$work/examples/poisson"
  unaided "$work/examples/gross_pitaevskii"
}

example_plans_on_demand() {
  nvidia-smi -L || exit 77
  FFTUNE_USER_PLANS=$(mktemp -d -p "$work")/plans # the other examples store plans too
  mv "$libdir/fftune/plans" "$work/set aside"
  trap 'mv "$work/set aside" "$libdir/fftune/plans"' EXIT
  unaided "$work/examples/minimal"
  test ! -e "$FFTUNE_USER_PLANS"
  FFTUNE_ON_DEMAND=30 unaided "$work/examples/minimal" | grep 'made on demand'
}

command_tunes_from_its_new_place() {
  unaided ldd "$prefix/bin/fftune" "$prefix/libexec/fftune/fftune-worker" > "$work/libraries"
  test -z "$(grep -E 'lib(fftune|fmt|benchmark)[^ ]* =>' "$work/libraries" | grep -vF "$prefix")"
  unaided "$prefix/bin/fftune" tune r2c-f32-8x8x8 --rehearse b200 --db "$work/db" --cache "$work/cache"
}

# scripts/test puts NVIDIA's wheel of NVRTC 12.4 in the folder that this variable names.
use_the_oldest_nvrtc() {
  [[ -n ${FFTUNE_TEST_NVRTC_12:-} ]] || exit 77
  export FFTUNE_NVRTC=$FFTUNE_TEST_NVRTC_12/nvidia/cuda_nvrtc/lib/libnvrtc.so.12
}

kernels_suit_the_oldest_nvrtc() {
  use_the_oldest_nvrtc
  "$build/tests/bin/kernels_test" --gtest_filter='Compiler.*' | tee /dev/stderr | grep 'PASSED.* [1-9]'
}

command_rehearses_with_the_oldest_nvrtc() {
  use_the_oldest_nvrtc
  local campaign=(unaided "$prefix/bin/fftune" campaign c2r-f32-16x32-b64 -o "$work/oldest" --cache "$work/cache")
  "${campaign[@]}" --rehearse h100
  "$prefix/bin/fftune" inspect "$work/oldest/plans.fftune" | grep 'NVRTC 12\.4\.'
  grep 'NVRTC 12.4 cannot compile for sm_100' <("${campaign[@]}" --rehearse b200 2>&1)
}

command_links_no_nvidia_library() {
  readelf -d "$prefix/bin/fftune" "$prefix/libexec/fftune/fftune-worker" > "$work/linked"
  test -z "$(grep -E 'NEEDED.*lib(cu|nv)' "$work/linked")"
  export FFTUNE_NVRTC=/absent
  grep 'cannot load NVRTC' <(unaided "$prefix/bin/fftune" campaign 8x8x8 -o "$work/absent" --rehearse h100 2>&1)
}

configuring_names_all_that_is_missing_in_one_line() {
  local folder=$build/tests/install/lacking
  rm -rf "$folder"
  CUDACXX=/absent/nvcc cmake -S "$here/../.." -B "$folder" -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,CLI11}=ON \
    2> "$folder.log" && exit 1
  grep 'apt-get install -y libfmt-dev libcli11-dev && .* -c conda-forge cuda-version=12' "$folder.log"
}

command_runs_a_cufft_program() {
  CUDA_VISIBLE_DEVICES='' unaided "$prefix/bin/fftune" run -- "$build/tests/dropin/linked_to_12" 2> "$work/summary"
  grep 'r2c-f32-4x6x8 ' "$work/summary"
}

"$1"
