// Runs the tall and skinny products on a CPU, by dividing the rows among threads that each call a SIMD kernel.
#pragma once

#include <algorithm>

#include "core/impl/Lamina_Backend.hpp"
#include "kernels/multivector/impl/Lamina_PortableTallSkinny.hpp"
#include "kernels/multivector/impl/simd/Lamina_SimdTallSkinny.hpp"

namespace Lamina::Impl {

struct RowParts {
  using Tuning = CpuTuning::TallSkinny;

  Index rows;
  Index part_rows;

  static RowParts of(Index rows, Index most) {
    return {rows, round_up(divide_up(rows, most), Tuning::part_row_multiple)};
  }

  static RowParts for_sums(Index threads, Index rows, Index sums) {
    const Index rounds = larger<Index>(1, smaller(rows / Tuning::rows_per_part, Tuning::most_parts) / threads);
    return of(rows, smaller(threads * rounds, larger<Index>(1, Tuning::most_partial_sums / larger<Index>(1, sums))));
  }

  Index count() const { return divide_up(rows, part_rows); }

  template <class T>
  Strided<T> part(const Strided<T>& a, Index number) const {
    return a.block(number * part_rows, 0, smaller(part_rows, rows - number * part_rows), a.cols);
  }
};

template <class T>
void add_up_parts(const T* partial_sums, Index parts, const Strided<T>& H, Index column) {
  const SumOfParts<T> sum{Strided<const T>::column_major(partial_sums, H.rows, parts * H.cols), H.cols};
  for (Index i = 0; i < H.rows; ++i) H(i, column) = sum(i, column);
}

template <class Exec, class T>
IfCompiled<T> run_tuned(const HostBackend<Exec>& host, const Gram<T>& gram) {
  if (!simd_supports(gram.V, gram.W)) return false;
  const RowParts parts = RowParts::for_sums(host.exec.concurrency(), gram.V.rows, gram.H.size());
  Scratch frame = host.scratch.nested();
  T* partial_sums = frame.get<T>(parts.count() * gram.H.size());
  for_each_index("Lamina::dot::simd", host.exec, parts.count(), [=](Index part) {
    T* sums = partial_sums + part * gram.H.size();
    std::fill_n(sums, gram.H.size(), T{});
    if (gram.is_wanted()) Simd::add_gram(parts.part(gram.V, part), parts.part(gram.W, part), sums);
  });
  for_each_index("Lamina::dot::sum", host.exec, gram.H.cols,
                 [=](Index column) { add_up_parts(partial_sums, parts.count(), gram.H, column); });
  return true;
}

template <class Exec, class T>
IfCompiled<T> run_tuned(const HostBackend<Exec>& host, const Combination<T>& whole) {
  if (!simd_supports(whole.V, whole.W)) return false;
  const RowParts parts = RowParts::of(whole.W.rows, host.exec.concurrency());
  const Index sums_per_part = Simd::combine_rows<T>(whole.W.cols) * whole.W.cols;
  Scratch frame = host.scratch.nested();
  T* sums = frame.get<T>(parts.count() * sums_per_part);
  for_each_index("Lamina::mult::simd", host.exec, parts.count(), [=](Index part) {
    Combination<T> piece = whole;
    piece.V = parts.part(whole.V, part);
    piece.W = parts.part(whole.W, part);
    Simd::combine(piece, sums + part * sums_per_part);
  });
  return true;
}

// One thread's part of a ProjectionPass. The update and the dot products alternate on blocks of rows that stay cached.
template <class T>
Squares<Real<T>> project_rows(const ProjectionPass<T>& p, Index first, Index last, T* dots) {
  using Tuning = CpuTuning::Projection;
  const Index k = p.V.cols;
  const Index block_rows =
      round_up(divide_up(Tuning::block_bytes / static_cast<Index>(sizeof(T)), k + 1), Tuning::block_row_multiple);
  T buffer[CpuTuning::Combine::most_column_bytes / sizeof(T)];
  Squares<Real<T>> squares{};
  for (; first < last; first += block_rows) {
    const Index rows = smaller(block_rows, last - first);
    const auto V = p.V.block(first, 0, rows, k);
    const auto weighted = p.W.block(first, 0, rows, 1);
    const auto w = p.w.block(first, 0, rows, 1);
    if (p.subtract != nullptr) {
      Simd::combine<T>({{convert<T>(-1)}, V, Strided<const T>::contiguous(p.subtract, k), {convert<T>(1)}, w}, buffer);
    }
    if (p.is_wanted()) Simd::add_gram(V, weighted, dots);
    squares += Simd::squares(w.as_const(), weighted);
  }
  return squares;
}

template <class Exec, class T>
IfCompiled<T> run_tuned(const HostBackend<Exec>& host, const ProjectionPass<T>& p) {
  if (p.V.size() == 0 || !simd_supports(p.V, p.w)) return false;
  const Index k = p.V.cols;
  const RowParts parts = RowParts::for_sums(host.exec.concurrency(), p.V.rows, k);
  Scratch frame = host.scratch.nested();
  T* dots = frame.get<T>(parts.count() * k);
  auto* squares = frame.get<Squares<Real<T>>>(parts.count());
  for_each_index("Lamina::orthogonalize::simd", host.exec, parts.count(), [=](Index part) {
    std::fill_n(dots + part * k, k, T{});
    const Index first = part * parts.part_rows;
    squares[part] = project_rows(p, first, smaller(parts.rows, first + parts.part_rows), dots + part * k);
  });
  for_each_index("Lamina::orthogonalize::sum", host.exec, 1, [=](Index) {
    add_up_parts(dots, parts.count(), p.H, 0);
    for (Index part = 1; part < parts.count(); ++part) squares[0] += squares[part];
    if (p.local_squares != nullptr) *p.local_squares = squares[0];
  });
  if (p.local_squares == nullptr) apply_rule(host.exec, p.rule, p.H.data, squares);
  return true;
}

}  // namespace Lamina::Impl
