#include "kernels/optimize/impl/Lamina_Summary.hpp"

#include "core/impl/Lamina_Messages.hpp"
#include "formats/sell/impl/Lamina_SellTuning.hpp"
#include "kernels/optimize/impl/Lamina_Model.hpp"

namespace Lamina::Impl {

Summary summarize(const CsrLayout& layout, const std::string& /*fill*/) {
  return {"merge_path", text(8 * layout.columns.width(), "-bit columns")};
}

Summary summarize(const SellLayout& layout, const std::string& fill) {
  return {name_of(layout.kernel),
          text("slices of ", layout.height(), " rows, sorted in windows of ", layout.window, ", ", fill)};
}

Summary summarize(const DiaLayout& layout, const std::string& fill) {
  return {"thread_per_row", text(layout.diagonals, " diagonals, ", fill)};
}

Summary summarize(const PackedLayout& layout, const std::string& fill) {
  if (layout.sorted.blocks > 0) {
    return {"sorted_copy", text("with a copy sorted by column in ", layout.sorted.blocks, " blocks of ",
                                layout.sorted.rounds, " rounds, ", layout.sorted.splits.count, " long rows split")};
  }
  return {"warp_per_slice",
          text(layout.slice_count, " slices, rows sorted in windows of ", layout.window, ", ", layout.splits.count,
               " long rows split, ", fill, ", ", per_entry(static_cast<double>(layout.index_bytes_read()), layout),
               " index bytes per entry", layout.has_pages ? ", with pages" : "")};
}

}  // namespace Lamina::Impl
