// From the block compressed rows of Kokkos Kernels to a pattern of single entries.
#pragma once

#include "formats/impl/Lamina_MatrixTraits.hpp"
#include "formats/impl/Lamina_Pattern.hpp"

namespace Lamina::Impl {

// Gives each value its row and column.
struct ExpandBlocks {
  CsrLayout graph;
  Index size;
  bool by_whole_rows;
  Indices rows;
  Indices columns;

  KOKKOS_FUNCTION void operator()(Index value) const {
    const Index block_row = graph.row_of(value / (size * size));
    const Index first = graph.row_map[block_row];
    const Index line = (value - first * size * size) / size;  // a row of one block
    const Index blocks = graph.length(block_row);
    rows.set(value, block_row * size + (by_whole_rows ? line / blocks : line % size));
    columns.set(value, graph.columns[first + (by_whole_rows ? line % blocks : line / size)] * size + value % size);
  }
};

// Every element of a stored block is an entry, zero or not. The map takes values in the order of the block matrix.
template <class Exec>
Pattern expand_blocks(const char* operation, const Exec& exec, const Arena& memory, const CsrLayout& graph, Index size,
                      bool by_whole_rows) {
  check_csr(operation, exec, graph);
  const Shape shape = in_points(graph, size);
  Arena temporary = memory.sibling();
  const ExpandBlocks body{graph, size, by_whole_rows,
                          temporary.allocate_indices("Lamina::blocks::rows", shape.nnz, shape.rows),
                          temporary.allocate_indices("Lamina::blocks::columns", shape.nnz, shape.cols)};
  for_each_index("Lamina::blocks::expand", exec, shape.nnz, body);
  return assemble(exec, memory, CooLayout{shape, body.rows, body.columns});
}

extern template Pattern expand_blocks(const char*, const DefaultExec&, const Arena&, const CsrLayout&, Index, bool);

}  // namespace Lamina::Impl
