// What speculative decoding adds to a compilation: a stream that verifies, and a draft model.
#pragma once

#include "compiler/compiler.hpp"

namespace vp_npu {

// A draft has one too. It takes in the last proposal, if all were accepted, with the next token.
Phase verify_phase(const Workload& workload);

// The draft's estimates become part of the main model's phases.
void add_draft(Compilation draft, const Workload& workload, Compilation& main);

}  // namespace vp_npu
