#pragma once

#include <memory>
#include <vector>

#include "core/impl/Lamina_Indices.hpp"

struct z_stream_s;

namespace Lamina::Impl {

// Reads an open file or pipe in order, and unpacks it if it is gzip. zlib's own gzread would take a damaged header of a
// later member for the end of the data.
class ByteStream {
 public:
  enum class Fault { none, system, damaged, cut_short };  // for `system`, see errno

  // Takes the descriptor over, and reads the first bytes.
  explicit ByteStream(int descriptor);
  ~ByteStream();
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  int descriptor() const { return descriptor_; }
  bool is_compressed() const { return compressed_; }
  Fault fault() const { return fault_; }

  // Fewer bytes only at the end, or at a fault. The count must fit 32 bits.
  Index read(char* to, Index count);

 private:
  bool has_input(unsigned bytes);
  void unpack();

  int descriptor_;
  std::vector<unsigned char> input_;
  std::unique_ptr<z_stream_s> stream_;  // its input and output serve plain bytes too
  bool compressed_ = false;
  bool within_member_ = false;
  Fault fault_ = Fault::none;
};

}  // namespace Lamina::Impl
