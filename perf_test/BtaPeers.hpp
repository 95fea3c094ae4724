// What the block tridiagonal operations are timed against.
#pragma once

#include <Lamina.hpp>

#include "Peers.hpp"

namespace Bench {

// A call that destroys its input, which `restore` puts back outside the time.
struct Timed {
  std::string name;
  std::function<void()> restore;
  std::function<void()> run;
  std::function<double()> result;  // the log-determinant, or the trace of the inverse
};

struct BtaPeers {
  std::vector<Timed> factor;
  std::vector<Timed> invert;
  std::vector<Timed> stream;
};

// On CUDA: cuSOLVER and cuBLAS on one stream, from the first block to the last. On the host: CHOLMOD, if it was found.
BtaPeers bta_peers(const Lamina::CsrMatrix<double>& Q, const Lamina::BtaShape& shape, bool streaming);

}  // namespace Bench
