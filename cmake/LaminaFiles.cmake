find_package(ZLIB REQUIRED)
list(APPEND lamina_dependencies ZLIB)

# Apart from Kokkos, whose CUDA build would send them through nvcc.
add_library(lamina_files OBJECT
  formats/io/Lamina_BoeingReader.cpp
  formats/io/Lamina_ByteStream.cpp
  formats/io/Lamina_FileEntries.cpp
  formats/io/Lamina_FileInput.cpp
  formats/io/Lamina_FileOutput.cpp
  formats/io/Lamina_FormatWriters.cpp
  formats/io/Lamina_FortranFormat.cpp
  formats/io/Lamina_LineParser.cpp
  formats/io/Lamina_MarketReader.cpp
  formats/io/Lamina_PetscReader.cpp
  formats/io/Lamina_Reading.cpp
  formats/io/Lamina_TextLines.cpp
  formats/io/Lamina_Workers.cpp
  formats/io/Lamina_Writing.cpp)
# Most of their compile time goes into the standard headers, so they are compiled as one.
set_target_properties(lamina_files PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(lamina_files PRIVATE cxx_std_17)
target_include_directories(lamina_files PRIVATE ${lamina_header_folders})
target_link_libraries(lamina_files PRIVATE ZLIB::ZLIB)
lamina_compile_for_host(lamina_files)
lamina_add_warnings(lamina_files)

target_sources(lamina PRIVATE $<TARGET_OBJECTS:lamina_files>)
target_link_libraries(lamina PRIVATE ZLIB::ZLIB)
