// What the host and the device tell each other about beams. An entry for each sequence follows the
// records of the parameter block.
#pragma once

#include <cstdint>

#include "compiler/workload/workload.hpp"
#include "firmware/parameter_block.h"

namespace vp_npu {

struct BeamTable {
  // From the host: the cache to copy before the step, and how many of its positions.
  static constexpr std::int64_t kSourceCache = 0;
  static constexpr std::int64_t kCopiedPositions = 8;
  // From the device: log(sum(exp(logits))), then the best tokens, then their logits.
  static constexpr std::int64_t kLogTotal = 12;
  static constexpr std::int64_t kTokens = 16;

  BeamTable(std::int64_t beam_size, std::int64_t all_sequences)
      : beams(beam_size), sequences(all_sequences) {}
  explicit BeamTable(const Workload& workload)
      : BeamTable(workload.beam_size, workload.sequences()) {}

  // Enough for one beam to give all the next ones, even if it likes every stop token better.
  std::int64_t candidates() const { return beams + VP_NPU_MAX_STOP_TOKENS; }
  std::int64_t logits() const { return kTokens + bytes_of(DataType::kInt32, candidates()); }
  std::int64_t entry_bytes() const {
    return beams == 1 ? 0 : logits() + bytes_of(DataType::kFp32, candidates());
  }

  // In the parameter block.
  std::int64_t start() const { return VP_NPU_PARAM_SEQUENCE + sequences * VP_NPU_SEQUENCE_BYTES; }
  std::int64_t end() const { return start() + sequences * entry_bytes(); }

  std::int64_t beams;
  std::int64_t sequences;
};

}  // namespace vp_npu
