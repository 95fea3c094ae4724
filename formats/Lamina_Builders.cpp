// The conversions of patterns, compiled for the default execution space.
#include "Lamina_BlockRows.hpp"
#include "Lamina_DiaBuilder.hpp"
#include "Lamina_PackedBuilder.hpp"
#include "Lamina_SellBuilder.hpp"

namespace Lamina::Impl {

template void copy_indices(const DefaultExec&, Indices, Indices, Index);
template CsrFacts check_csr(const char*, const DefaultExec&, const CsrLayout&);
template bool check_coo(const char*, const DefaultExec&, const CooLayout&, bool);
template Pattern assemble(const DefaultExec&, const Arena&, const CooLayout&);
template Pattern canonical_pattern(const char*, const DefaultExec&, const Arena&, const CsrLayout&);
template Pattern expand_blocks(const char*, const DefaultExec&, const Arena&, const CsrLayout&, Index, bool);
template Built<CsrLayout> build_csr(const DefaultExec&, const Pattern&);
template DiagonalSet find_diagonals(const DefaultExec&, const Pattern&);
template Built<DiaLayout> build_dia(const DefaultExec&, const Pattern&, const DiagonalSet&, Symmetry);
template Built<SellLayout> build_sell(const DefaultExec&, const Pattern&, const SellOptions&);
template Built<PackedLayout> plan_packed(const DefaultExec&, const Pattern&, const PackedTuning&);
template void finish_packed(const DefaultExec&, const Pattern&, const PackedTuning&, Built<PackedLayout>&);

}  // namespace Lamina::Impl
