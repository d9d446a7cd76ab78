#include "compiler/weights/adapter_image.hpp"

#include <algorithm>
#include <utility>

#include "compiler/graph/transformer.hpp"
#include "compiler/weights/weight_image.hpp"

namespace vp_npu {

std::int64_t adapter_bytes(const Workload& workload, const Hardware& hardware) {
  const WeightImage image = plan_weight_image(build_transformer(workload), hardware.mac_rows());
  return image.bytes - image.adapter_offset;
}

void write_adapter(const Workload& workload, const Hardware& hardware, const WeightSource& source,
                   const ByteSink& sink) {
  const Graph graph = build_transformer(workload);
  write_adapter_image(graph, plan_weight_image(graph, hardware.mac_rows()), source, sink);
}

WeightSource with_blank_adapter(WeightSource base) {
  return [base = std::move(base)](const WeightRow& which, float* values) {
    if (!is_adapter_tensor(which.name)) return base(which, values);
    std::fill_n(values, which.cols, 0.0F);
  };
}

}  // namespace vp_npu
