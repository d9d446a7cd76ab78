// Adds activations, constants and operators to a graph, stage by stage.
#pragma once

#include <string>
#include <vector>

#include "compiler/graph/graph.hpp"

namespace vp_npu {

class GraphBuilder {
 public:
  explicit GraphBuilder(const Precisions& precisions) : precisions_(precisions) {}

  Graph graph;
  Stage stage = Stage::kInput;
  std::int64_t rows = 0;  // of what is added, if they are not the tokens'
  std::int64_t rows_per_token = 1;
  std::string placed_as;  // likewise; see Operator

  template <class Work>
  void add(const std::string& name, const Work& work) {
    graph.operators.push_back({name, stage, work, rows, placed_as, 0, rows_per_token});
  }

  // Lets --dump see `view` as it is after the last operator.
  void expose(const std::string& name, const View& view);

  View activation(const std::string& name, std::int64_t cols, const RowFormat& format);
  View activation(const std::string& name, std::int64_t cols);
  View pinned_activation(const std::string& name, std::int64_t cols, const RowFormat& format);
  // How the MAC array wants an input of that width.
  RowFormat input_format(std::int64_t cols) const;

  // Weights for the MAC array, whose parts are rows.
  std::size_t matrix(const std::string& name, std::int64_t cols, const WeightFormat& format,
                     const std::vector<ConstantPart>& parts);
  Projection projection(const View& out, const View& in, std::size_t weights) const;
  // One row in the activations' type, whose parts are columns.
  View vector(const std::string& name, const std::vector<ConstantPart>& parts);
  View by_position(const Constant& table);
  View broadcast(const Constant& row);

 private:
  std::size_t constant(Constant matrix);

  const Precisions& precisions_;
};

}  // namespace vp_npu
