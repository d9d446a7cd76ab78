#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "compiler/graph/graph.hpp"
#include "compiler/weights/weight_image.hpp"
#include "models/arch/cost_model.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

// Verifying is one pass over a few tokens, which chooses the successor of each.
enum class PhaseKind : std::uint8_t { kPrefill, kDecode, kGemm, kEncoder, kVerify };

struct Phase {
  PhaseKind kind;
  TilePolicy policy;
  std::int64_t first_position;
  std::int64_t tokens;         // of each sequence
  std::int64_t pass_tokens;    // likewise
  std::int64_t sequences = 1;  // in one pass, which then has a row for each
  std::int64_t cores = 0;      // 0 lets the search choose
  // A pipeline: each stage has `cores` of its own, and the groups of `sequences` follow one
  // another.
  std::int64_t stages = 1;
  std::int64_t groups = 1;

  bool decodes() const { return kind == PhaseKind::kDecode; }
  bool is_gemm() const { return kind == PhaseKind::kGemm; }
  bool encodes() const { return kind == PhaseKind::kEncoder; }
  bool verifies() const { return kind == PhaseKind::kVerify; }
  bool generates() const { return decodes() || verifies(); }
  std::string name() const {
    constexpr std::array kNames{"prefill", "decode", "gemm", "encoder", "verify"};
    return kNames[static_cast<std::size_t>(kind)];
  }
  std::int64_t head_runs() const { return generates() ? tokens / pass_tokens : 1; }
  // Of an operator or an activation.
  template <class Part>
  std::int64_t rows_of(const Part& part) const {
    if (part.rows != 0) return part.rows;
    return part.rows_per_token * sequences *
           (part.stage == Stage::kHead && !verifies() ? 1 : pass_tokens);
  }
};

// What every phase is compiled from, and for.
struct Target {
  const Graph& graph;
  const WeightImage& weights;
  const Hardware& hardware;
  const CostModel& costs;
};

}  // namespace vp_npu
