// Compiles and simulates a small workload in a child process, so that one test can run many.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "compiler/workload/configuration.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu::test {

struct Trial {
  // As --set, on a two-layer fp32 Llama with seeded weights, 13 prompt tokens and 3 new ones.
  std::vector<std::string> settings;
  bool moves_data = true;
  std::uint32_t delay_seed = 0;  // other than 0, engines start their commands late at random
  std::function<void(Stream&)> edit_stream;
  std::int64_t prompt_tokens = 0;  // other than 0, the length to run instead of the compiled one
  std::vector<std::int64_t> further_prompts;  // their lengths, in a batch
  bool has_thread_per_engine = false;
};

struct TrialResult {
  std::string error;  // a refusal or a fault; then nothing else is set
  std::vector<std::string> hazards;
  std::vector<std::uint32_t> tokens;                  // the new ones, and the one chosen last
  std::vector<std::vector<std::uint32_t>> sequences;  // the same, for all of a batch
  std::vector<std::vector<float>> logits;             // from which each of `tokens` was chosen
  std::vector<std::int64_t> phase_ps;
  std::vector<std::int64_t> macs;  // these two by phase too
  std::vector<std::int64_t> dram_read_bytes;
};

Configuration configuration_of(const Trial& trial);
TrialResult run_trial(const Trial& trial);

// The largest error of a logit against the reference transformer, over the largest logit or 1.
// A token counts with what its logit falls short of the reference's best.
double error_against_reference(const Trial& trial, const TrialResult& result);

}  // namespace vp_npu::test
