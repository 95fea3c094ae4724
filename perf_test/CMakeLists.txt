add_library(lamina_peers STATIC DensePeers.cpp KokkosKernelsPeers.cpp Measure.cpp)
target_link_libraries(lamina_peers PUBLIC Lamina::lamina LAPACK::LAPACK)
lamina_add_warnings(lamina_peers)

# From NAME.cpp and any further sources.
function(lamina_add_benchmark name)
  add_executable(${name} ${name}.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE lamina_support lamina_peers)
  lamina_add_warnings(${name})
endfunction()

# Only into the programs that time MKL: its BLAS would otherwise stand in for the one that the others name.
set(LAMINA_MKL_ROOT "" CACHE PATH "Where MKL is installed, to make it a peer in lamina_spmv and lamina_algebra")
function(lamina_add_mkl name source)
  if(LAMINA_MKL_ROOT)
    find_path(LAMINA_MKL_INCLUDE mkl_spblas.h HINTS "${LAMINA_MKL_ROOT}/include" PATH_SUFFIXES mkl REQUIRED)
    find_library(LAMINA_MKL mkl_rt HINTS "${LAMINA_MKL_ROOT}/lib" REQUIRED)
    target_sources(${name} PRIVATE ${source})
    target_include_directories(${name} SYSTEM PRIVATE "${LAMINA_MKL_INCLUDE}")
    target_link_libraries(${name} PRIVATE "${LAMINA_MKL}")
    target_compile_definitions(${name} PRIVATE LAMINA_HAS_MKL)
  endif()
endfunction()

lamina_add_benchmark(lamina_spmv SpmvBenchmark.cpp SpmvReport.cpp)
lamina_add_benchmark(lamina_multivector)
lamina_add_benchmark(lamina_bta DenseUtilities.cpp)

if(LAMINA_HAS_CUDA)
  target_sources(lamina_bta PRIVATE PlainChain.cpp)
  target_link_libraries(lamina_bta PRIVATE CUDA::cusolver)

  target_sources(lamina_peers PRIVATE CublasPeers.cpp CusparsePeers.cpp)
  target_link_libraries(lamina_peers PUBLIC CUDA::cusparse CUDA::cublas)

  lamina_add_benchmark(lamina_cg_step)
  lamina_add_benchmark(lamina_lanczos_cycle)
else()
  lamina_add_mkl(lamina_spmv MklPeers.cpp)

  target_sources(lamina_bta PRIVATE CholmodPeer.cpp)
  find_path(LAMINA_CHOLMOD_INCLUDE cholmod.h PATH_SUFFIXES suitesparse)
  find_library(LAMINA_CHOLMOD cholmod)
  if(LAMINA_CHOLMOD_INCLUDE AND LAMINA_CHOLMOD)
    target_include_directories(lamina_bta SYSTEM PRIVATE "${LAMINA_CHOLMOD_INCLUDE}")
    target_link_libraries(lamina_bta PRIVATE "${LAMINA_CHOLMOD}")
    target_compile_definitions(lamina_bta PRIVATE LAMINA_HAS_CHOLMOD)
  endif()
endif()
