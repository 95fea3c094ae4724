#pragma once

#include "core/impl/Lamina_RankSums.hpp"
#include "core/impl/Lamina_Views.hpp"

namespace Lamina {

/// The processes (ranks) that share the rows of vectors and matrices. It is a handle. A call that is "collective" must
/// be made by all ranks, in the same order. With one rank, no call reaches MPI.
class Communicator {
 public:
  /// This process alone. It needs no MPI.
  Communicator() = default;

  /// Duplicates an MPI_Comm, which is collective and needs <Lamina_Distributed.hpp>. MPI must be running, but the
  /// handle may be destroyed after MPI_Finalize.
  template <class MpiComm, class = decltype(duplicate(Impl::FromMpi{}, std::declval<MpiComm>()))>
  Communicator(MpiComm comm) : others_(duplicate(Impl::FromMpi{}, comm)) {}

  /// The number of this process, from 0.
  int rank() const { return impl_ranks().rank(); }
  /// The number of processes.
  int size() const { return impl_ranks().size(); }

  // Null with one rank.
  const Impl::Ranks* impl_others() const { return others_.get(); }

  const Impl::Ranks& impl_ranks() const {
    static const Impl::Ranks& alone = *new Impl::Ranks;  // never destroyed: static objects may use it
    return others_ != nullptr ? *others_ : alone;
  }

 private:
  std::shared_ptr<const Impl::Ranks> others_;
};

/// Replaces `sums` on every rank by their sum over all ranks, in one reduction. They are a real or complex variable, or
/// a View of rank 0, 1 or 2 in host or device memory, with the same shape on all ranks. Collective; with several ranks
/// it waits for exec, and a View that exec reaches gets its result in exec's order.
template <class Exec, class Sums>
void all_reduce(const Exec& exec, const Communicator& communicator, Sums&& sums) {
  using namespace Impl;
  using Given = std::remove_reference_t<Sums>;
  using Memory = ResultMemory<std::remove_const_t<Given>>;
  constexpr bool in_host_memory = std::is_same_v<Memory, Kokkos::HostSpace> || !reaches<Exec, Memory>;
  require_reach<std::conditional_t<in_host_memory, Kokkos::DefaultHostExecutionSpace, Exec>, Memory>();
  const CollectiveCall call(communicator.impl_others());
  const auto add_up = [&](const auto& place) {
    using T = std::remove_pointer_t<decltype(place.data)>;
    static_assert(!std::is_const_v<T> && std::is_floating_point_v<Real<T>>,
                  "Lamina: all_reduce takes real or complex floating-point numbers that are not const.");
    if (place.data == nullptr && place.size() > 0) fail("all_reduce", "sums is a View that has not been allocated");
    check_distinct_elements("all_reduce", "sums", place);
    if (communicator.size() == 1) return;
    Scratch scratch = scratch_of(exec);
    RankSums<Exec, T>::add_up("all_reduce", exec, scratch, communicator.impl_others(),
                              {place, {}, nullptr, 0, in_host_memory});
  };
  if constexpr (is_view<std::remove_const_t<Given>>) {
    add_up(strided(sums));
  } else {
    add_up(Strided<KernelScalar<Given>>::contiguous(kernel_pointer(&sums), 1));
  }
}

/// Calls `work`, which must make no collective call. If it throws on any of several ranks, all throw a Lamina::Error
/// with the message and the number of the lowest such rank. Collective. It also brings ranks back in step that an
/// earlier error on only some of them has parted.
inline void all_or_none(const Communicator& communicator, const std::function<void()>& work) {
  communicator.impl_ranks().all_or_none("all_or_none", work);
}

}  // namespace Lamina
