find_package(ZLIB REQUIRED)

target_sources(lamina_plain_tests PRIVATE
  BoeingTest.cpp FileFuzz.cpp HostFiles.cpp MarketTest.cpp PetscFileTest.cpp ReadingTest.cpp WritingTest.cpp)
target_sources(lamina_tests PRIVATE FilesTest.cpp)
target_link_libraries(lamina_plain_tests PRIVATE ZLIB::ZLIB)
