// Reads an open file or pipe from start to end, and decompresses it if it is gzip.
#pragma once

#include <memory>
#include <vector>

#include "core/impl/Lamina_Indices.hpp"

struct z_stream_s;

namespace Lamina::Impl {

// It calls inflate itself, since zlib's gzread takes a damaged header of a later gzip member for the end of the data.
class ByteStream {
 public:
  enum class Fault { none, system, damaged, cut_short };  // for `system`, see errno

  // Takes ownership of the descriptor, and reads the first bytes to detect gzip.
  explicit ByteStream(int descriptor);
  ~ByteStream();
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  int descriptor() const { return descriptor_; }
  bool is_compressed() const { return compressed_; }
  Fault fault() const { return fault_; }

  // Returns the bytes read, which are fewer than `count` only at the end or after a fault. `count` must fit 32 bits.
  Index read(char* to, Index count);

 private:
  bool has_input(unsigned bytes);
  void unpack();

  int descriptor_;
  std::vector<unsigned char> input_;
  std::unique_ptr<z_stream_s> stream_;  // its buffer pointers are used for uncompressed data too
  bool compressed_ = false;
  bool within_member_ = false;
  Fault fault_ = Fault::none;
};

}  // namespace Lamina::Impl
