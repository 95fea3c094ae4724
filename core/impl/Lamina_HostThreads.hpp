// The threads of a host execution space instance, for code that includes no Kokkos header.
#pragma once

#include "core/impl/Lamina_Indices.hpp"

namespace Lamina::Impl {

class HostThreads {
 public:
  struct Task {
    void (*call)(const void* body, Index number);
    const void* body;

    void operator()(Index number) const { call(body, number); }
  };
  using Launch = void (*)(const void* exec, const char* label, Index tasks, const Task& task);

  // Use threads_of to construct one. The execution space instance must outlive it.
  HostThreads(const void* exec, Launch launch, Index count) : exec_(exec), launch_(launch), count_(count) {}

  Index count() const { return count_; }

  // Calls body(0) to body(tasks - 1), which must not throw, and returns when all are done. With count() tasks, each
  // thread gets the same one every time.
  template <class Body>
  void run(const char* label, Index tasks, const Body& body) const {
    const auto call = [](const void* closure, Index number) {
      // The closure is in another core's cache. Prefetching it fetches all its cache lines at once.
      for (std::size_t line = 0; line < sizeof(Body); line += 64)
        __builtin_prefetch(static_cast<const char*>(closure) + line);
      (*static_cast<const Body*>(closure))(number);
    };
    if (tasks > 0) launch_(exec_, label, tasks, {call, &body});
  }

 private:
  const void* exec_;
  Launch launch_;
  Index count_;
};

}  // namespace Lamina::Impl
