// The conversions of patterns, compiled for the default execution space.
#include "formats/csr/impl/Lamina_BlockRows.hpp"
#include "formats/csr/impl/Lamina_TransposeRows.hpp"
#include "formats/dia/impl/Lamina_DiaBuilder.hpp"
#include "formats/packed/impl/Lamina_PackedBuilder.hpp"
#include "formats/sell/impl/Lamina_SellBuilder.hpp"

namespace Lamina::Impl {

template void copy_indices(const DefaultExec&, Indices, Indices, Index);
template RowSummary check_csr(const char*, const DefaultExec&, const CsrLayout&);
template bool check_coo(const char*, const DefaultExec&, const CooLayout&, bool);
template Pattern assemble(const DefaultExec&, const Arena&, const CooLayout&);
template Pattern canonical_pattern(const char*, const DefaultExec&, const Arena&, const CsrLayout&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_TRANSPOSE_ROWS)
template Pattern expand_blocks(const char*, const DefaultExec&, const Arena&, const CsrLayout&, Index, bool);
template BuiltLayout<CsrLayout> build_csr(const DefaultExec&, const Pattern&);
template DiagonalSet find_diagonals(const DefaultExec&, const Pattern&);
template BuiltLayout<DiaLayout> build_dia(const DefaultExec&, const Pattern&, const DiagonalSet&);
template BuiltLayout<SellLayout> build_sell(const DefaultExec&, const Pattern&, const SellOptions&);
template SortedCopy build_sorted_copy(const DefaultExec&, Arena&, const CsrLayout&, const SortedCopyTuning&);
template BuiltLayout<PackedLayout> plan_packed(const DefaultExec&, const Pattern&, const PackedTuning&);
template void finish_packed(const DefaultExec&, const Pattern&, const PackedTuning&, BuiltLayout<PackedLayout>&);

}  // namespace Lamina::Impl
