// Hands out the tasks of file input and output to threads as they become free.
#include <atomic>
#include <exception>
#include <mutex>

#include "formats/io/impl/Lamina_HostFiles.hpp"

namespace Lamina::Impl {

void Workers::for_each(Index tasks, const std::function<void(Index)>& task) const {
  std::atomic<Index> next{0};
  std::mutex mutex;
  Index failed = tasks;
  std::exception_ptr error;
  const auto work = [&] {
    for (Index number = next++; number < tasks; number = next++) {
      try {
        task(number);
      } catch (...) {
        next = tasks;  // every lower task has begun
        const std::lock_guard<std::mutex> lock(mutex);
        if (number < failed) error = std::current_exception();
        failed = smaller(failed, number);
      }
    }
  };
  if (count > 1 && tasks > 1) {
    launch(static_cast<int>(smaller<Index>(count, tasks)), work);
  } else {
    work();
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace Lamina::Impl
