// A DMA engine with one command in flight. Each run takes a whole number of beats.
#include "models/dma/dma_engine.hpp"
#include "models/dma/dma_models.hpp"

namespace vp_npu {
namespace {

Cycles beats(const Shape& shape, std::int64_t bytes_per_cycle) {
  return ceil_div(shape.run_bytes, bytes_per_cycle) * shape.rows * shape.planes;
}

class StridedDmaEngine : public DmaEngine {
 public:
  StridedDmaEngine(const sc_core::sc_module_name& name, const ComponentContext& context)
      : DmaEngine(name, context),
        bytes_per_cycle_(context.parameters.integer("bytes_per_cycle")),
        setup_cycles_(context.parameters.integer("setup_cycles")) {}

 private:
  Cycles setup_cycles() const override { return setup_cycles_; }
  Cycles stream_cycles(const Shape& shape) const override { return beats(shape, bytes_per_cycle_); }

  std::int64_t bytes_per_cycle_;
  Cycles setup_cycles_;
};

}  // namespace

Implementation strided_dma() {
  return implement<StridedDmaEngine>(
      "strided", "moves three-dimensional tiles, one command at a time",
      {Parameter::integer("bytes_per_cycle", 64, 1, 65536, "per engine"),
       Parameter::integer("setup_cycles", 16, 0, 1e6, "per command, before its first request")},
      [](const Parameters& parameters, CostModel& costs) {
        costs.dma_setup_cycles = parameters.integer("setup_cycles");
        costs.dma_cycles = [width = parameters.integer("bytes_per_cycle")](const Shape& shape) {
          return beats(shape.merged(), width);
        };
      });
}

}  // namespace vp_npu
