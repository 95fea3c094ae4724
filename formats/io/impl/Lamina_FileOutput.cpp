// Writes the pieces of a file in order, and compresses them in parallel.
#include "formats/io/impl/Lamina_FileOutput.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "core/impl/Lamina_Messages.hpp"

namespace Lamina::Impl {
namespace {

// Deflate blocks that end on a byte boundary can be concatenated, so each task compresses its own piece. They form one
// gzip member, because a file of several members would still look valid if it were truncated between two.
struct OutputPiece {
  std::string bytes;
  std::size_t unpacked_bytes = 0;
  unsigned long checksum = 0;
};

OutputPiece deflated(std::string& bytes) {
  constexpr int window_without_header = -15;
  constexpr int flush_marker = 16;
  std::string packed(compressBound(bytes.size()) + flush_marker, '\0');
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_without_header, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_OK || stream.avail_out == 0) throw std::bad_alloc();
  return {std::move(packed), bytes.size(), crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())};
}

}  // namespace

FileOutput::FileOutput(const char* operation, const std::filesystem::path& path, const Workers& workers)
    : operation_(operation),
      workers_(workers),
      name_(path.string()),
      compressed_(path.extension() == ".gz"),
      target_(path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  // A stream such as /dev/stdout may be redirected to a regular file, which must not be replaced.
  const bool is_stream = path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd" ||
                         path.parent_path() == "/proc/self/fd";
  if (is_stream || (fs::exists(status) && !fs::is_regular_file(status))) {
    std::fflush(nullptr);
    file_.reset(std::fopen(name_.c_str(), "ab"));
    if (!file_) fail_with_errno();
    return;
  }
  // Renaming would replace even a write-protected file.
  if (fs::exists(status) && access(name_.c_str(), W_OK) != 0) fail_with_errno();
  // Replace the target of a symbolic link, and not the link itself.
  if (fs::exists(status)) target_ = fs::canonical(path, ignored);
  const fs::path temporary = target_.parent_path() / text(".lamina-", std::hex, std::random_device()(), ".partial");
  file_.reset(std::fopen(temporary.string().c_str(), "wbx"));
  if (!file_) fail_with_errno();
  temporary_ = temporary;
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions(), ignored);
}

FileOutput::~FileOutput() {
  file_.reset();
  std::error_code ignored;
  if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

void FileOutput::write(const std::string& bytes) {
  write_items(1, [&](Index, Index, std::string& piece) { piece = bytes; });
}

void FileOutput::write_items(Index count, const std::function<void(Index, Index, std::string&)>& append) {
  const Index step = divide_up(workers_.piece_bytes, 32);
  for (Index done = 0; done < count; done += Workers::tasks_per_round * step) {
    std::vector<OutputPiece> pieces(smaller(Workers::tasks_per_round, divide_up(count - done, step)));
    workers_.for_each(static_cast<Index>(pieces.size()), [&](Index p) {
      std::string bytes;
      append(done + p * step, smaller(done + (p + 1) * step, count), bytes);
      pieces[p] = compressed_ ? deflated(bytes) : OutputPiece{std::move(bytes)};
    });
    for (const OutputPiece& piece : pieces) {
      put(piece.bytes);
      checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.unpacked_bytes));
      unpacked_bytes_ += piece.unpacked_bytes;
    }
  }
}

void FileOutput::put(std::string_view bytes) {
  // This gzip header names the deflate method, with no flags, no time stamp and an unknown operating system.
  constexpr std::string_view gzip_header("\x1f\x8b\x08\0\0\0\0\0\0\xff", 10);
  if (!std::exchange(has_begun_, true) && compressed_) put(gzip_header);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail_with_errno();
}

void FileOutput::commit() {
  if (compressed_) {
    std::string ending{'\3', '\0'};  // an empty last block
    for (const std::uint64_t number : {checksum_, unpacked_bytes_}) {
      for (int shift = 0; shift < 32; shift += 8) ending += static_cast<char>(number >> shift);
    }
    put(ending);
  }
  if (std::fflush(file_.get()) != 0) fail_with_errno();
  // Some file systems find the disk full only now.
  if (!temporary_.empty() && fsync(fileno(file_.get())) != 0 && errno != EINVAL) fail_with_errno();
  if (std::fclose(file_.release()) != 0) fail_with_errno();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno();
  temporary_.clear();
}

void FileOutput::fail_with_errno() const { fail(operation_, "cannot write ", name_, ": ", std::strerror(errno)); }

}  // namespace Lamina::Impl
