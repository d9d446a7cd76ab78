// A DMA engine with one command in flight. Each run takes a whole number of beats.
#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/builtin/transfer_formulas.hpp"
#include "models/dma/dma_engine.hpp"
#include "models/dma/dma_models.hpp"

namespace vp_npu {
namespace {

class StridedDmaEngine : public DmaEngine {
 public:
  StridedDmaEngine(const sc_core::sc_module_name& name, const ComponentContext& context)
      : DmaEngine(name, context),
        bytes_per_cycle_(context.parameters.integer("bytes_per_cycle")),
        setup_cycles_(context.parameters.integer("setup_cycles")) {
    remember_costs();
  }

 private:
  Cycles setup_cycles() const override { return setup_cycles_; }
  Cycles stream_cycles(const Shape& shape) const override {
    return dma_beats(shape, bytes_per_cycle_);
  }

  std::int64_t bytes_per_cycle_;
  Cycles setup_cycles_;
};

}  // namespace

Implementation strided_dma() {
  return implement<StridedDmaEngine>(describe_strided_dma());
}

}  // namespace vp_npu
