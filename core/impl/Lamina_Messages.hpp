// Building and throwing the messages of errors.
#pragma once

#include <locale>
#include <sstream>
#include <string>

#include "core/Lamina_Error.hpp"

namespace Lamina::Impl {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(const char* operation, Parts... parts) {
  throw Error(text("Lamina::", operation, ": ", parts...));
}

}  // namespace Lamina::Impl
