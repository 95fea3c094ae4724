// The other libraries (peers) that the block tridiagonal operations are timed against.
#pragma once

#include <Lamina.hpp>

#include "Peers.hpp"

namespace Bench {

// A call that may destroy its input. `restore` puts the input back, and is not timed.
struct Timed {
  std::string name;
  std::function<void()> restore;
  std::function<void()> run;
  std::function<double()> result;  // the log-determinant, the trace of the inverse, or the residual of a solution
  bool is_graph = false;           // captured in its second run, so it needs two to warm up
};

struct BtaPeers {
  std::vector<Timed> factor;
  std::vector<Timed> invert;
  std::vector<Timed> stream;

  // Returns copies of `like` that solve in place for x; null if there are none.
  std::function<std::vector<Timed>(const Timed& like, double* x)> solve = {};
};

// On CUDA: cuSOLVER and cuBLAS on one stream, from the first block to the last. On the host: CHOLMOD, if it was found.
BtaPeers bta_peers(const Lamina::CsrMatrix<double>& Q, const Lamina::BtaShape& shape, bool streaming);

}  // namespace Bench
