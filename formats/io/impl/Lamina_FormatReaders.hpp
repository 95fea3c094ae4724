// Each of these reads the header of its format, or gives nothing for another format.
#pragma once

#include "formats/io/impl/Lamina_FileEntries.hpp"
#include "formats/io/impl/Lamina_TextLines.hpp"

namespace Lamina::Impl {

struct OpenedFile {
  FileHeader header;
  std::function<void(FileEntries&)> read_entries;
};

std::optional<OpenedFile> open_petsc(FileInput& input);
std::optional<OpenedFile> open_matrix_market(TextLines& lines, const TextLine& first);
std::optional<OpenedFile> open_harwell_boeing(TextLines& lines, const TextLine& first);

// Refuses what no file can hold, and counts the values of an array.
void complete_header(const FileInput& input, FileHeader& header);

}  // namespace Lamina::Impl
