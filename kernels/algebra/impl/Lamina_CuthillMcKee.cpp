#include "kernels/algebra/impl/Lamina_CuthillMcKee.hpp"

#include <algorithm>
#include <numeric>

namespace Lamina::Impl {
namespace {

using Vertex = std::int32_t;

// An edge that both of its ends name is listed twice, which does a search no harm.
struct UndirectedGraph {
  std::vector<Index> starts;
  std::vector<Vertex> neighbours;

  explicit UndirectedGraph(const CsrLayout& graph) : starts(graph.rows + 1), neighbours(2 * graph.nnz) {
    std::vector<Index> in_column(graph.rows);
    for (Index entry = 0; entry < graph.nnz; ++entry) ++in_column[graph.columns[entry]];
    std::vector<char> is_hub(graph.rows);
    const Index most_edges = most_edges_of_a_vertex(graph);
    for (Index vertex = 0; vertex < graph.rows; ++vertex)
      is_hub[vertex] = larger(graph.length(vertex), in_column[vertex]) > most_edges ? 1 : 0;
    const auto for_each_edge = [&](const auto& visit) {
      for (Index from = 0; from < graph.rows; ++from) {
        for (Index entry = graph.row_map[from], end = graph.row_map[from + 1]; entry < end; ++entry) {
          if (is_hub[from] != 0 || is_hub[graph.columns[entry]] != 0) continue;
          visit(from, graph.columns[entry]);
          visit(graph.columns[entry], from);
        }
      }
    };
    for_each_edge([&](Index from, Index /*to*/) { ++starts[from]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for_each_edge([&](Index from, Index to) { neighbours[--starts[from]] = static_cast<Vertex>(to); });
  }

  Index degree(Vertex vertex) const { return starts[vertex + Index{1}] - starts[vertex]; }
};

// Appends the component of `root` to `order`, breadth first and with neighbours of low degree first. `searches` counts
// how often each vertex has been reached.
void search_from(const UndirectedGraph& graph, Vertex root, std::vector<char>& searches, std::vector<Vertex>& order) {
  const char number = ++searches[root];
  order.push_back(root);
  for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
    const auto first_new = static_cast<std::ptrdiff_t>(order.size());
    const Index vertex = order[next];
    for (Index edge = graph.starts[vertex]; edge < graph.starts[vertex + 1]; ++edge) {
      const Vertex neighbour = graph.neighbours[edge];
      if (searches[neighbour] == number) continue;
      searches[neighbour] = number;
      order.push_back(neighbour);
    }
    std::sort(order.begin() + first_new, order.end(),
              [&](Vertex a, Vertex b) { return std::pair(graph.degree(a), a) < std::pair(graph.degree(b), b); });
  }
}

}  // namespace

std::vector<Vertex> reverse_cuthill_mckee(const CsrLayout& graph) {
  const UndirectedGraph undirected(graph);
  std::vector<char> searches(graph.rows);
  std::vector<Vertex> order;
  order.reserve(graph.rows);
  // The last vertex of a first search lies at an end of its component, where the levels of a second one are narrow.
  for (auto vertex = static_cast<Vertex>(graph.rows); vertex-- > 0;) {
    if (searches[vertex] > 0) continue;
    const std::size_t first = order.size();
    search_from(undirected, vertex, searches, order);
    const Vertex end = order.back();
    order.resize(first);
    search_from(undirected, end, searches, order);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace Lamina::Impl
