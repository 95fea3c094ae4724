// Reads from a file descriptor, and decompresses gzip data with zlib.
#include "formats/io/impl/Lamina_ByteStream.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <new>

namespace Lamina::Impl {

ByteStream::ByteStream(int descriptor)
    : descriptor_(descriptor), input_(1 << 16), stream_(std::make_unique<z_stream>()) {
  constexpr int window_and_gzip_header = 15 + 16;
  if (inflateInit2(stream_.get(), window_and_gzip_header) != Z_OK) {
    close(descriptor_);
    throw std::bad_alloc();
  }
  compressed_ = has_input(2) && input_[0] == 0x1f && input_[1] == 0x8b;
}

ByteStream::~ByteStream() {
  inflateEnd(stream_.get());
  close(descriptor_);
}

Index ByteStream::read(char* to, Index count) {
  z_stream& stream = *stream_;
  stream.next_out = reinterpret_cast<Bytef*>(to);
  stream.avail_out = static_cast<uInt>(count);
  while (stream.avail_out > 0 && fault_ == Fault::none) {
    const bool more = has_input(1);
    if (within_member_ || (compressed_ && more)) {
      unpack();
    } else if (more) {
      const uInt bytes = smaller(stream.avail_in, stream.avail_out);
      std::memcpy(stream.next_out, stream.next_in, bytes);
      stream.next_in += bytes, stream.avail_in -= bytes;
      stream.next_out += bytes, stream.avail_out -= bytes;
    } else {
      break;
    }
  }
  return count - stream.avail_out;
}

// Only the first call asks for more than one byte.
bool ByteStream::has_input(unsigned bytes) {
  z_stream& stream = *stream_;
  if (stream.avail_in == 0) stream.next_in = input_.data();
  while (stream.avail_in < bytes) {
    const Index got = ::read(descriptor_, input_.data() + stream.avail_in, input_.size() - stream.avail_in);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fault_ = Fault::system;
    if (got <= 0) return false;
    stream.avail_in += static_cast<uInt>(got);
  }
  return true;
}

void ByteStream::unpack() {
  if (fault_ != Fault::none) return;
  const int status = inflate(stream_.get(), Z_NO_FLUSH);
  within_member_ = status != Z_STREAM_END;
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_STREAM_END) {
    inflateReset(stream_.get());
  } else if (status != Z_OK) {
    fault_ = status == Z_BUF_ERROR ? Fault::cut_short : Fault::damaged;
  }
}

}  // namespace Lamina::Impl
