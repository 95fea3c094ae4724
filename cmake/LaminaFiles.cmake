find_package(ZLIB REQUIRED)
list(APPEND lamina_dependencies ZLIB)

lamina_add_host_part(lamina_files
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
set_target_properties(lamina_files PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(lamina_files PRIVATE ZLIB::ZLIB)
target_link_libraries(lamina PRIVATE ZLIB::ZLIB)
