#pragma once

#include "core/impl/Lamina_RankSums.hpp"
#include "core/impl/Lamina_Views.hpp"

namespace Lamina {

/// The processes (ranks) over which the rows of vectors and matrices are distributed. It is a handle: copies share one
/// MPI communicator. A collective call must be made by all ranks, in the same order. With one rank, no call reaches
/// MPI.
class Communicator {
 public:
  /// A communicator of this process alone, which needs no MPI.
  Communicator() = default;

  /// Duplicates the MPI_Comm `comm`. The call is collective, and needs Lamina_Distributed.hpp. MPI must be running, but
  /// the handle may be destroyed after MPI_Finalize.
  template <class MpiComm, class = decltype(duplicate(Impl::FromMpi{}, std::declval<MpiComm>()))>
  Communicator(MpiComm comm) : others_(duplicate(Impl::FromMpi{}, comm)) {}

  /// The rank of this process, counted from zero.
  int rank() const { return impl_ranks().rank(); }
  /// The number of processes.
  int size() const { return impl_ranks().size(); }

  // The group of ranks, or null if this process is alone.
  const Impl::Ranks* impl_others() const { return others_.get(); }

  const Impl::Ranks& impl_ranks() const {
    static const Impl::Ranks& alone = *new Impl::Ranks;  // never destroyed: static objects may use it
    return others_ != nullptr ? *others_ : alone;
  }

 private:
  std::shared_ptr<const Impl::Ranks> others_;
};

/// Replaces `sums` on every rank by their sum over all ranks, in one reduction. `sums` is a real or complex variable,
/// or a View of rank 0, 1 or 2 in host or device memory, with the same shape on all ranks.
///
/// The call is collective, and synchronises if there are several ranks. The result may still be queued on `exec` if it
/// goes to a View in device memory. Throws Error if MPI fails or the ranks are out of step; see all_or_none().
template <class Exec, class Sums>
void all_reduce(const Exec& exec, const Communicator& communicator, Sums&& sums) {
  using namespace Impl;
  using Given = std::remove_reference_t<Sums>;
  using Memory = typename std::conditional_t<is_view<std::decay_t<Sums>>, Given, Kokkos::HostSpace>::memory_space;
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

/// Calls `work` on every rank, and makes all ranks throw if it throws on any. `work` must make no collective call. With
/// several ranks, the exception is an Error with the message and the number of the lowest rank that failed. With one
/// rank, it is the exception of `work` itself.
///
/// The call is collective. Ranks are *out of step* after a collective call has thrown on only some of them, and their
/// further calls throw. This call brings them back in step.
inline void all_or_none(const Communicator& communicator, const std::function<void()>& work) {
  communicator.impl_ranks().all_or_none("all_or_none", work);
}

}  // namespace Lamina
