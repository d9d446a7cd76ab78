#include "compiler/graph/gemms.hpp"

#include "compiler/graph/graph_builder.hpp"

namespace vp_npu {

Graph build_gemms(const Workload& workload) {
  GraphBuilder builder(workload.precisions);
  for (const Gemm& gemm : workload.gemms) {
    const std::string name = "gemm" + std::to_string(builder.graph.operators.size());
    const auto operand = [&](const char* role, std::int64_t cols, DataType type) {
      const View view = builder.activation(name + role, cols, {type});
      builder.graph.activations.back().rows = gemm.m;
      return view;
    };
    const View in = operand(".input", gemm.k, gemm.input);
    const View out = operand(".output", gemm.n, gemm.output);
    const std::size_t weights =
        builder.matrix(name + ".weights", gemm.k, gemm.weights, {{name, gemm.n}});
    builder.add(name, builder.projection(out, in, weights));
    builder.graph.operators.back().rows = gemm.m;
    builder.graph.ends.insert(builder.graph.ends.end(), {{in.index, true}, {out.index, false}});
  }
  return builder.graph;
}

}  // namespace vp_npu
