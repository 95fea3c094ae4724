#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include "core/impl/Lamina_Messages.hpp"
#include "formats/io/impl/Lamina_ByteStream.hpp"
#include "formats/io/impl/Lamina_HostFiles.hpp"

namespace Lamina::Impl {

// A piece of a file, shortened and with its control characters escaped, to show in a message.
std::string in_quotes(std::string_view piece);

// The bytes of a file or a pipe, unpacked if they are gzip. Its memory grows with the bytes that arrive, and never with
// a number asked for.
class FileInput {
 public:
  FileInput(const char* operation, const std::filesystem::path& path, const ReadRequest& request);

  const ReadRequest& request() const { return request_; }

  // The next bytes: fewer only at the end. Valid until the next peek.
  std::string_view peek(Index count);
  void skip(Index count) { begin_ += count; }

  // Access by position, in place of skip. Threads may copy at once what holds() has confirmed.
  bool holds(Index bytes);
  void copy(Index offset, Index count, char* to) const;

  // Whether that many items may be there, as far as can be told without reading on.
  bool may_hold(Index count, Index bytes_each) const { return count <= most_bytes_ / bytes_each; }
  void require_bytes_for(Index line, Index count, Index bytes_each, const char* items) const;

  // Reads gzip data to its end, where the checksum is, and frees the buffer.
  void finish();

  // Line 0 stands for none.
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
