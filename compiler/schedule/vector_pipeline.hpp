#pragma once

#include "compiler/schedule/tile_access.hpp"

namespace vp_npu {

// Load, vector unit, delivery; without the transfers that an operator does not need.
class VectorPipeline {
 public:
  VectorPipeline(OperatorScope& scope, bool loads, bool delivers, std::int64_t slots)
      : loads_(loads),
        delivers_(delivers),
        loader_(scope.dma.load(delivers)),
        storer_(scope.dma.store()) {
    Queues stages{kVectorQueue};
    if (loads) stages.insert(stages.begin(), loader_);
    if (delivers) stages.push_back(storer_);
    ring_ = &scope.ring(stages, slots);
  }

  template <class Load, class Compute>
  void run(const Tile& tile, const TileAccess& output, const Load& load, const Compute& compute) {
    run(load, compute, [&](QueueId queue, const Expr& slot) { output.deliver(queue, tile, slot); });
  }

  template <class Load, class Compute, class Deliver>
  void run(const Load& load, const Compute& compute, const Deliver& deliver) {
    const Expr slot = ring_->acquire();
    if (loads_) {
      load(loader_, slot);
      ring_->pass_on();
    }
    compute(slot);
    ring_->pass_on();
    if (!delivers_) return;
    deliver(storer_, slot);
    ring_->pass_on();
  }

 private:
  bool loads_, delivers_;
  QueueId loader_, storer_;
  Ring* ring_;
};

}  // namespace vp_npu
