#include "Lamina_TextFiles.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>

namespace Lamina::Impl {

namespace fs = std::filesystem;

std::string in_quotes(std::string_view piece) {
  constexpr std::size_t shown = 60;
  std::string result = "\"";
  for (const char c : piece.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      result += c;
    } else {
      result += {'\\', 'x', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
  }
  return result + (piece.size() > shown ? "...\"" : "\"");
}

LineReader::LineReader(const fs::path& path) : name_(path.string()), file_(std::fopen(name_.c_str(), "rb")) {
  if (!file_) fail("read_matrix", "cannot open ", name_, ": ", std::strerror(errno));
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (!error) file_bytes_ = static_cast<Index>(size);
  buffer_.resize(max_line_bytes + 1);
}

bool LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  if (end_ == buffer_.size()) fail_at(line_number_ + 1, "the line is longer than ", max_line_bytes, " bytes");
  const std::size_t count = std::fread(buffer_.data() + end_, 1, buffer_.size() - end_, file_.get());
  if (std::ferror(file_.get()) != 0) fail("read_matrix", "cannot read ", name_, ": ", std::strerror(errno));
  end_ += count;
  return count > 0;
}

std::optional<std::string_view> LineReader::next() {
  if (begin_ == end_ && !refill()) return std::nullopt;
  if (after_carriage_return_ && buffer_[begin_] == '\n') ++begin_;
  std::size_t length = 0;
  do {
    const char* first = buffer_.data() + begin_;
    const char* last = buffer_.data() + end_;
    length = std::find_if(first + length, last, [](char c) { return c == '\n' || c == '\r'; }) - first;
  } while (begin_ + length == end_ && refill());
  const std::string_view line(buffer_.data() + begin_, length);
  const bool terminated = begin_ + length < end_;
  after_carriage_return_ = terminated && buffer_[begin_ + length] == '\r';
  begin_ += length + (terminated ? 1 : 0);
  if (!terminated && length == 0) return std::nullopt;
  ++line_number_;
  return line;
}

WholeFileWriter::WholeFileWriter(const fs::path& path) : name_(path.string()), target_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  // An open stream may lead to a regular file, which holds the program's other output too.
  const bool is_stream = path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd" ||
                         path.parent_path() == "/proc/self/fd";
  if (is_stream || (fs::exists(status) && !fs::is_regular_file(status))) {
    std::fflush(nullptr);
    file_.reset(std::fopen(name_.c_str(), "ab"));
    if (!file_) fail_with_errno();
    return;
  }
  // A link stays a link.
  if (fs::exists(status)) target_ = fs::canonical(path, ignored);
  const fs::path temporary = target_.parent_path() / text(".lamina-", std::hex, std::random_device()(), ".partial");
  file_.reset(std::fopen(temporary.string().c_str(), "wbx"));
  if (!file_) fail_with_errno();
  temporary_ = temporary;
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), ignored);
}

WholeFileWriter::~WholeFileWriter() {
  file_.reset();
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void WholeFileWriter::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_with_errno();
}

void WholeFileWriter::commit() {
  if (std::fclose(file_.release()) != 0) fail_with_errno();
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) fail("write_matrix", "cannot write ", name_, ": ", error.message());
  temporary_.clear();
}

void WholeFileWriter::fail_with_errno() const {
  fail("write_matrix", "cannot write ", name_, ": ", std::strerror(errno));
}

}  // namespace Lamina::Impl
