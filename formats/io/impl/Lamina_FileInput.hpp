// Buffered input from a file or a pipe, decompressed if it is gzip.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "core/impl/Lamina_Messages.hpp"
#include "formats/io/impl/Lamina_ByteStream.hpp"
#include "formats/io/impl/Lamina_HostFiles.hpp"

namespace Lamina::Impl {

// Quotes text from a file for an error message, shortened and with its control characters escaped.
std::string in_quotes(std::string_view piece);

// The buffer grows only with the bytes that arrive, so a false size in a header cannot exhaust the memory.
class FileInput {
 public:
  FileInput(const char* operation, const std::filesystem::path& path, const ReadRequest& request);

  const ReadRequest& request() const { return request_; }

  // Returns the next `count` bytes, or fewer at the end, without consuming them. They are valid until the next peek.
  std::string_view peek(Index count);
  void skip(Index count) { begin_ += count; }

  // Random access, as an alternative to skip. Once holds() has confirmed a length, threads may copy from it at once.
  bool holds(Index bytes);
  void copy(Index offset, Index count, char* to) const;

  // Whether the input can be long enough for that many items, as far as is known without reading further.
  bool may_hold(Index count, Index bytes_each) const { return count <= most_bytes_ / bytes_each; }
  void require_bytes_for(Index line, Index count, Index bytes_each, const char* items) const;

  // Reads gzip data to its end, where the checksum is, and frees the buffer.
  void finish();

  // Throws an error that names the file, and the line unless that is 0.
  template <class... Parts>
  [[noreturn]] void fail_at(Index line, Parts... parts) const {
    raise(line, text(parts...));
  }

 private:
  [[noreturn]] void raise(Index line, const std::string& cause) const;
  [[noreturn]] void fail_with_errno(const char* action) const;
  int open_file() const;
  void refill(Index missing);
  Index read_stream(char* to, Index count);

  const char* operation_;
  std::string name_;
  const ReadRequest& request_;
  ByteStream stream_;
  Index file_bytes_ = 0;  // 0 for a pipe
  bool seekable_ = false;
  Index most_bytes_ = 0;
  std::unique_ptr<char, void (*)(void*)> buffer_{nullptr, std::free};
  Index capacity_ = 0;
  Index begin_ = 0;
  Index end_ = 0;
  Index bytes_read_ = 0;
  bool ended_ = false;
};

}  // namespace Lamina::Impl
