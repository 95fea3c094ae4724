lamina_add_host_part(lamina_files
  impl/Lamina_HarwellBoeingReader.cpp
  impl/Lamina_ByteStream.cpp
  impl/Lamina_FileEntries.cpp
  impl/Lamina_FileInput.cpp
  impl/Lamina_FileOutput.cpp
  impl/Lamina_FortranFormat.cpp
  impl/Lamina_LineParser.cpp
  impl/Lamina_MatrixMarketReader.cpp
  impl/Lamina_PetscReader.cpp
  impl/Lamina_Reading.cpp
  impl/Lamina_TextLines.cpp
  impl/Lamina_Workers.cpp
  impl/Lamina_Writing.cpp)
# Most of their compile time goes into the standard headers, so they are compiled as one.
set_target_properties(lamina_files PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(lamina_files PRIVATE ZLIB::ZLIB)
