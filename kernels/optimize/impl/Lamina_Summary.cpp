#include "kernels/optimize/impl/Lamina_Summary.hpp"

#include "core/impl/Lamina_Messages.hpp"
#include "formats/sell/impl/Lamina_SellTuning.hpp"
#include "kernels/optimize/impl/Lamina_Model.hpp"

namespace Lamina::Impl {
namespace {

template <class Layout>
std::string fill_of(const Layout& layout) {
  return "fill " + per_entry(static_cast<double>(layout.slots()), layout);
}

}  // namespace

Summary summarize(const CsrLayout& layout) {
  return {Format::csr, nullptr, text(8 * layout.columns.width(), "-bit columns")};
}

Summary summarize(const SellLayout& layout) {
  return {Format::sell, name_of(layout.kernel),
          text("slices of ", layout.height(), " rows, sorted in windows of ", layout.window, ", ", fill_of(layout))};
}

Summary summarize(const DiaLayout& layout) {
  return {Format::dia, "thread_per_row",
          text(layout.diagonals, " diagonals, ",
               layout.mirrored > 0 ? text(layout.mirrored, " of them mirrored, ") : "", fill_of(layout))};
}

Summary summarize(const PackedLayout& layout) {
  return {Format::packed, "warp_per_slice",
          text(layout.slice_count, " slices, rows sorted in windows of ", layout.window, ", ", layout.splits.count,
               " long rows split, ", fill_of(layout), ", ",
               per_entry(static_cast<double>(layout.index_bytes_read()), layout), " index bytes per entry")};
}

}  // namespace Lamina::Impl
