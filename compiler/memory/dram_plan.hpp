#pragma once

#include "compiler/context.hpp"
#include "compiler/tiling/search.hpp"

namespace vp_npu {

// Throws InputError if the weights and the cache alone exceed the DRAM. It comes before all other
// planning, whose sizes it keeps from overflowing.
void check_model_fits(const Graph& graph, const Workload& workload, const Hardware& hardware);

// Places the regions and the context's streams.
void plan_dram(const Target& target, const std::vector<PhasePlan>& plans, std::int64_t max_seq_len,
               std::int64_t weight_bytes, Context& context);

// Moves the regions of both, so that they load as one.
void join_draft(Context& main, Context& draft);

// Throws InputError if its regions exceed the DRAM.
void check_context_fits(const Context& context, const Workload& workload, const Hardware& hardware);

}  // namespace vp_npu
