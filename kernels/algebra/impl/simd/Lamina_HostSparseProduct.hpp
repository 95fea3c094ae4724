// The steps of a sparse product on a CPU's threads. Each returns false, with nothing done, for 64-bit columns, or if
// an array with an element for each column would be far larger than the operands.
#pragma once

#include "core/impl/Lamina_HostThreads.hpp"
#include "core/impl/Lamina_Scratch.hpp"
#include "kernels/algebra/impl/Lamina_Sparse.hpp"

namespace Lamina::Impl {

bool multiply_on_host(const HostThreads& threads, Scratch& scratch, const CountProductRows& task);
bool multiply_on_host(const HostThreads& threads, Scratch& scratch, const FindProductColumns& task);

template <class T>
bool multiply_on_host(const HostThreads& threads, Scratch& scratch, const ComputeProductValues<T>& task);

}  // namespace Lamina::Impl
