#include "HostFiles.hpp"

#include <zlib.h>

#include <fstream>
#include <thread>

#include "formats/io/impl/Lamina_FileLayout.hpp"

namespace Testing::Files {

using Lamina::Impl::Indices;
using Lamina::Impl::same_bits;

std::vector<std::complex<double>> Arrays::numbers() const {
  const auto part = [&](std::size_t i) -> double {
    return scalar.single ? reinterpret_cast<const float*>(values.data())[i]
                         : reinterpret_cast<const double*>(values.data())[i];
  };
  std::vector<std::complex<double>> result(values.size() / scalar.bytes());
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = scalar.complex ? std::complex<double>(part(2 * i), part(2 * i + 1)) : part(i);
  return result;
}

bool Arrays::operator==(const Arrays& other) const {
  return rows == other.rows && cols == other.cols && row_map == other.row_map && columns == other.columns &&
         values == other.values;
}

ReadRequest request_for(ScalarKind scalar, int threads, Index piece_bytes) {
  const auto launch = [](int count, const std::function<void()>& work) {
    std::vector<std::thread> running(count);
    for (std::thread& thread : running) thread = std::thread(work);
    for (std::thread& thread : running) thread.join();
  };
  return {{}, {threads, launch, piece_bytes}, scalar, INT32_MAX};
}

Arrays read_arrays(const std::filesystem::path& path, const ReadRequest& request, bool dense) {
  const auto sized = [&](Index rows, Index cols, Index count) {
    return Arrays{rows, cols, request.scalar, {}, {}, std::vector<char>(count * request.scalar.bytes())};
  };
  if (dense) {
    Arrays A;
    read_dense_file(path, request, [&](Index rows, Index cols) {
      A = sized(rows, cols, rows * cols);
      return A.values.data();
    });
    return A;
  }
  const auto csr = read_sparse_file(path, request, [&](const Lamina::Impl::Shape& shape) {
    const auto A = std::make_shared<Arrays>(sized(shape.rows, shape.cols, shape.nnz));
    A->row_map.resize(shape.rows + 1, -1);
    A->columns.resize(shape.nnz, -1);
    return Lamina::Impl::HostCsr{
        {shape, Indices::of(A->row_map.data()), Indices::of(A->columns.data())}, A->values.data(), A};
  });
  return *static_cast<const Arrays*>(csr.owner.get());
}

void write_arrays(const std::filesystem::path& path, const Arrays& A, const Lamina::WriteOptions& options) {
  const Lamina::Impl::Shape shape{A.rows, A.cols, static_cast<Index>(A.values.size()) / A.scalar.bytes()};
  const Lamina::Impl::CsrLayout layout{shape, Indices::of(A.row_map.data()), Indices::of(A.columns.data())};
  write_file(path, {layout, A.values.data(), A.scalar}, options, request_for(A.scalar, 2, 100).workers);
}

void save(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::remove(path);  // truncating it would wait for the disk
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string gzipped(const std::string& bytes) {
  std::vector<Bytef> plain(bytes.begin(), bytes.end());
  std::vector<Bytef> packed(2 * bytes.size() + 64);
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 9 + 16, 1, Z_DEFAULT_STRATEGY);
  stream.next_in = plain.data();
  stream.avail_in = plain.size();
  stream.next_out = packed.data();
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  return {packed.data(), stream.next_out};
}

std::string big_endian_integers(const std::vector<Index>& integers, int width) {
  std::string bytes;
  for (const Index integer : integers) {
    for (int i = width - 1; i >= 0; --i) bytes += static_cast<char>(integer >> (8 * i));
  }
  return bytes;
}

std::string big_endian_reals(const std::vector<double>& reals, int width) {
  std::string bytes;
  for (const double real : reals) {
    const Index word = width == 8 ? same_bits<Index>(real) : same_bits<std::int32_t>(static_cast<float>(real));
    bytes += big_endian_integers({word}, width);
  }
  return bytes;
}

}  // namespace Testing::Files
