// Adds the compiler's operators for one node after another. Matmuls and experts are in
// matmul_lowering.cpp, and the rest in node_lowering.cpp.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "compiler/graph/decoder_operators.hpp"
#include "compiler/graph/layer_builder.hpp"
#include "compiler/graph_file/description.hpp"

namespace vp_npu::graph_file {

class NodeLowering : public LayerBuilder {
 public:
  NodeLowering(const Workload& workload, const Network& network);

  void lower_section(Section section);
  std::size_t activation_of(std::size_t tensor) const { return views_[tensor]->index; }

  DecoderOperators decoder;

 private:
  const Node& node() const { return network_.nodes[index_]; }
  // Of what is added next.
  void take_rows(std::int64_t count, const std::optional<std::size_t>& routing);
  void take_rows(const Slice& slice);
  // A tensor becomes an activation when it is first used.
  View view(const Slice& slice);
  View new_activation(std::size_t index);
  View result();

  void lower(const EmbedNode& work);
  void lower(const MatmulNode& work);
  void lower(const VectorNode& work);
  void lower(const AttentionNode& work);
  void lower(const RangeLimitNode& work);
  void lower(const RouteNode& work);
  void lower(const MixNode& work);
  void lower(const SampleNode& work);

  View constant_operand(const VectorNode& work);
  View write_cache(const AttentionNode& work, const View& keys, const View& values);

  View matmul_input(const MatmulNode& work);
  WeightFormat weight_format(const MatmulNode& work) const;
  std::size_t weights_of(const MatmulNode& work, std::int64_t cols);

  const Workload& workload_;
  const Network& network_;
  std::size_t index_ = 0;                          // of the node
  std::vector<std::optional<View>> views_;         // by tensor
  std::vector<std::pair<Slice, View>> quantised_;  // where matmuls find those slices
  std::map<std::size_t, Routing> routings_;        // by node
  View result_;
};

}  // namespace vp_npu::graph_file
