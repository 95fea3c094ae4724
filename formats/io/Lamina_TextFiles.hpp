// Reading lines and writing whole files, whatever the locale.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "Lamina_Error.hpp"
#include "Lamina_Indices.hpp"

namespace Lamina::Impl {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// A piece of a file, shortened and with its control characters escaped, to show in a message.
std::string in_quotes(std::string_view piece);

class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = 1 << 20;

  explicit LineReader(const std::filesystem::path& path);

  // The next line, without its LF, CRLF or CR; valid until the next call.
  std::optional<std::string_view> next();

  Index line_number() const { return line_number_; }

  // None for a pipe.
  std::optional<Index> file_bytes() const { return file_bytes_; }

  template <class... Parts>
  [[noreturn]] void fail_at(Index line, Parts... parts) const {
    fail("read_matrix", name_, ", line ", line, ": ", parts...);
  }

  template <class... Parts>
  [[noreturn]] void fail_here(Parts... parts) const {
    fail_at(larger<Index>(line_number_, 1), parts...);
  }

 private:
  bool refill();

  std::string name_;
  File file_;
  std::optional<Index> file_bytes_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool after_carriage_return_ = false;
  Index line_number_ = 0;
};

// Writes beside its target, which only commit() replaces. A device, a pipe or an open stream is appended to.
class WholeFileWriter {
 public:
  explicit WholeFileWriter(const std::filesystem::path& path);
  ~WholeFileWriter();
  WholeFileWriter(const WholeFileWriter&) = delete;
  WholeFileWriter& operator=(const WholeFileWriter&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  File file_;
};

}  // namespace Lamina::Impl
