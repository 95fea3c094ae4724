# Debian's cross compiler, with the libraries that .ci/aarch64 puts in .deps/aarch64.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH lamina_root)
list(PREPEND CMAKE_PREFIX_PATH "${lamina_root}/.deps/aarch64/kokkos" "${lamina_root}/.deps/aarch64/usr"
  /usr/aarch64-linux-gnu)
