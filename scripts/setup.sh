# shellcheck shell=bash
# Sourced by scripts/demo, scripts/test and .ci/run: finds or installs what a build needs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps

# A compiler for each core, as far as the memory has 2 GB for each.
default_jobs() {
  local cores room
  cores=$(env -u OMP_NUM_THREADS nproc)
  room=$(awk '/^MemTotal:/ { print int($2 / 2000000 + 0.5) }' /proc/meminfo 2>/dev/null) || room=$cores
  echo $((room < 1 ? 1 : room < cores ? room : cores))
}
jobs=${LAMINA_JOBS:-$(default_jobs)}

say() { printf 'lamina: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

# Runs a command with its output in a log, which is shown only if the command fails.
quietly() {
  mkdir -p "$deps"
  "$@" >"$deps/setup.log" 2>&1 && return
  tail -n 40 "$deps/setup.log" >&2
  die "failed: $*"
}

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Runs apt-get, and waits up to half an hour for other package managers. apt's own timeout covers only dpkg's lock, so
# the loop covers the locks on the package lists and the downloads. That timeout is short, to say soon who has the lock.
apt_get() {
  local output lock told='' deadline=$((SECONDS + 1800))
  until output=$(as_root env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=5 "$@" 2>&1); do
    if ! lock=$(grep -o -m 1 'Could not get lock.*' <<<"$output") || [ "$SECONDS" -ge "$deadline" ]; then
      tail -n 40 <<<"$output"
      return 1
    fi
    [ "$lock" = "$told" ] || say "waiting for another package manager: $lock"
    told=$lock
    sleep 1
  done
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian; assuming that the equivalents of these are installed: $*"
    return
  fi
  local missing=() package
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing Debian packages: ${missing[*]}"
  if [ "$(id -u)" -ne 0 ]; then
    command -v sudo >/dev/null || die "run this as root, or install sudo"
    sudo -v
  fi
  # One unreachable third-party source must not stop the installation.
  apt_get update -qq >/dev/null || true
  apt_get install -y --no-install-recommends "${missing[@]}" >&2 || die "could not install: ${missing[*]}"
}

# Debian has mpicxx and the headers in separate packages.
has_mpi() { mpicxx -E -x c++ - <<<'#include <mpi.h>' >/dev/null 2>&1; }

kokkos_on_prefix_path() {
  local prefixes prefix
  IFS=':;' read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [ -n "$(find -L "$prefix" -maxdepth 5 -name KokkosConfig.cmake -print -quit 2>/dev/null)" ] && return
  done
  return 1
}

# Unpacks Kokkos and Kokkos Kernels into $1. apt reads a private copy of the system's sources, turned
# into source entries, so the system's own lists stay as they are.
download_trilinos() {
  local work=$1 file
  command -v apt-get >/dev/null || die "put Kokkos and Kokkos Kernels on CMAKE_PREFIX_PATH"
  mkdir -p "$work"/{sources,lists/partial,cache}
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [ -r "$file" ] || continue
    sed -E -e '/^deb-src /d' -e 's/^deb /deb-src /' -e 's/^Types:.*/Types: deb-src/' "$file" \
      >"$work/sources/${file##*/}"
  done
  local apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
  # Third-party sources often have no source index; only Debian's matters.
  "${apt[@]}" update >/dev/null 2>&1 || true
  (cd "$work" && quietly "${apt[@]}" source --download-only trilinos) || exit
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work" --strip-components=2 --wildcards --no-wildcards-match-slash \
    '*/packages/kokkos' '*/packages/kokkos-kernels'
}

# Builds Kokkos and Kokkos Kernels in the prefix $1. Further arguments go to CMake.
build_kokkos() {
  local work=$deps/trilinos prefix=$1
  shift
  say "building Kokkos (OpenMP) and Kokkos Kernels in $prefix,"
  say "from Debian's trilinos source package (a 170 MB download; about two minutes)"
  rm -rf "$work" "$prefix"
  download_trilinos "$work"
  local common=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 -DCMAKE_POSITION_INDEPENDENT_CODE=ON
    "-DCMAKE_INSTALL_PREFIX=$prefix" "-DCMAKE_PREFIX_PATH=$prefix" "$@")
  quietly cmake -S "$work/kokkos" -B "$work/build-kokkos" "${common[@]}" \
    -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON
  quietly cmake --build "$work/build-kokkos" -j "$jobs" --target install
  quietly cmake -S "$work/kokkos-kernels" -B "$work/build-kernels" "${common[@]}" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
  quietly cmake --build "$work/build-kernels" -j "$jobs" --target install
  rm -rf "$work"
  touch "$prefix/complete"
}

# Leaves a Kokkos on CMAKE_PREFIX_PATH, and the tools to build against it.
prepare() {
  install_packages g++ cmake ninja-build libcli11-dev nlohmann-json3-dev libopenblas-openmp-dev zlib1g-dev "$@"
  if ! kokkos_on_prefix_path; then
    [ -e "$deps/kokkos/complete" ] || build_kokkos "$deps/kokkos"
    export CMAKE_PREFIX_PATH=$deps/kokkos${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  fi
  export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-threads}
}

# Configures build/. CMake remembers what it found, so a new prefix path or a new MPI starts afresh.
configure() {
  local stamp=$root/build/prefix-path found=$CMAKE_PREFIX_PATH
  if has_mpi; then found+=" $(command -v mpicxx)"; fi
  if [ "$(cat "$stamp" 2>/dev/null)" != "$found" ]; then
    rm -rf "$root/build/CMakeCache.txt" "$root/build/CMakeFiles"
  fi
  quietly cmake -S "$root" --preset default "$@"
  printf '%s\n' "$found" >"$stamp"
}
