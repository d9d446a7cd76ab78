// The static compiler: from a workload to command streams.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "compiler/context.hpp"
#include "compiler/tiling/search.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {

// A graph, and where its constants lie among the weights.
struct Network {
  Graph graph;
  WeightImage weights;
  std::map<Executor, Graph> helper_graphs;  // what others run of it
  std::string weights_prefix;               // leads the names by which its weights are asked for
};

// The context, and the decisions that led to it.
struct Compilation : Network {
  std::vector<PhasePlan> plans;  // these two as the context's phases, and then verifying
  std::vector<Stream> streams;
  Context context;
  std::int64_t mac_cols = 0;
  std::optional<Network> encoder;  // a speech model's; its weights follow the decoder's
  std::shared_ptr<const Compilation> draft;

  const Network& network_of(const Phase& phase) const {
    return encoder && phase.encodes() ? *encoder : static_cast<const Network&>(*this);
  }
  std::int64_t weight_bytes() const {
    return weights.bytes + (encoder ? encoder->weights.bytes : 0);
  }
};

// Throws InputError if the workload does not fit the hardware.
Compilation compile(const Workload& workload, const Hardware& hardware, const CostModel& costs);

// Both networks' weights, but not the draft's.
void write_weights(const Compilation& compilation, const WeightSource& source,
                   const ByteSink& sink);

}  // namespace vp_npu
