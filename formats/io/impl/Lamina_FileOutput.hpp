// Output to a file that is replaced only after a complete write, compressed if its name ends in .gz.
#pragma once

#include <cstdio>
#include <string>

#include "formats/io/impl/Lamina_HostFiles.hpp"

namespace Lamina::Impl {

// Only commit() replaces the target; until then a temporary file is written. Devices and pipes are appended to.
class FileOutput {
 public:
  FileOutput(const char* operation, const std::filesystem::path& path, const Workers& workers);
  ~FileOutput();
  FileOutput(const FileOutput&) = delete;
  FileOutput& operator=(const FileOutput&) = delete;

  void write(const std::string& bytes);

  // Writes `count` items. Parallel tasks call `append` to format the items from `first` up to `last`.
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
