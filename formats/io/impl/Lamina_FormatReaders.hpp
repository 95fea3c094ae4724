// One function for each file format. It reads the header, or returns nothing if the file has another format.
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

// Throws for a header that contradicts itself, and sets the number of values that a dense file lists.
void complete_header(const FileInput& input, FileHeader& header);

}  // namespace Lamina::Impl
