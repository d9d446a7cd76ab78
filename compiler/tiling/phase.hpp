#pragma once

#include <cstdint>
#include <string>

#include "compiler/graph/graph.hpp"
#include "compiler/weights/weight_image.hpp"
#include "models/arch/cost_model.hpp"
#include "models/arch/hardware.hpp"

namespace vp_npu {

enum class PhaseKind : std::uint8_t { kPrefill, kDecode, kGemm, kEncoder };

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
  std::string name() const {
    return is_gemm() ? "gemm" : encodes() ? "encoder" : decodes() ? "decode" : "prefill";
  }
  std::int64_t rows_of(Stage stage) const {
    return sequences * (stage == Stage::kHead ? 1 : pass_tokens);
  }
  std::int64_t rows_of(const Operator& op) const {
    return op.rows != 0 ? op.rows : rows_of(op.stage);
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
