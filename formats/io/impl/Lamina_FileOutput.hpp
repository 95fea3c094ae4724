#pragma once

#include <cstdio>
#include <string>

#include "formats/io/impl/Lamina_HostFiles.hpp"

namespace Lamina::Impl {

// Writes beside its target, which only commit() replaces. A device, a pipe or an open stream is appended to. A name
// that ends in .gz gets gzip data.
class FileOutput {
 public:
  FileOutput(const char* operation, const std::filesystem::path& path, const Workers& workers);
  ~FileOutput();
  FileOutput(const FileOutput&) = delete;
  FileOutput& operator=(const FileOutput&) = delete;

  void write(const std::string& bytes);

  // Has tasks append the bytes of items `first` to `last`, for `count` items in all.
  void write_items(Index count, const std::function<void(Index first, Index last, std::string& bytes)>& append);

  void commit();

 private:
  void put(std::string_view bytes);
  [[noreturn]] void fail_with_errno() const;

  const char* operation_;
  const Workers& workers_;
  std::string name_;
  bool compressed_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  bool has_begun_ = false;
  std::uint64_t checksum_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace Lamina::Impl
