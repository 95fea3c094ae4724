# Sets lamina_version to major.minor.patch, from the header that is the only source of the version.
function(lamina_read_version header result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(STRINGS "${header}" definition REGEX "^#define LAMINA_VERSION ")
  if(NOT definition MATCHES "^#define LAMINA_VERSION ([1-9][0-9]*)$")
    message(FATAL_ERROR "${header} must define LAMINA_VERSION as one decimal number, with no leading zero.")
  endif()
  math(EXPR major "${CMAKE_MATCH_1} / 10000")
  math(EXPR minor "${CMAKE_MATCH_1} / 100 % 100")
  math(EXPR patch "${CMAKE_MATCH_1} % 100")
  set(${result} "${major}.${minor}.${patch}" PARENT_SCOPE)
endfunction()

lamina_read_version("${CMAKE_CURRENT_LIST_DIR}/../core/Lamina_Version.hpp" lamina_version)
