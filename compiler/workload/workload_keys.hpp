// Every key of a workload file: its type and its default.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/arch/config/parameters.hpp"

namespace vp_npu {

// Three dimensions multiply within 63 bits.
constexpr std::int64_t kMaxDimension = (1 << 21) - 1;

// Leaves room in 63 bits for the bytes of each operand and for padding.
constexpr double kMaxMacs = 0x1p58;

constexpr std::int64_t kTokenIdBytes = 4;
constexpr std::int64_t kMostSequences = 256;  // a token in the FIFO has 8 bits for its sequence
constexpr const char* kGemmKey = "gemm";
constexpr const char* kGraphKey = "graph.operators";
constexpr const char* kSizeKeys = "graph.sizes.";           // and then any name
constexpr const char* kPlacementKeys = "model.placement.";  // and then an operator, or "all"

enum class Presence : std::uint8_t {
  kDefaulted,  // left out, it has the parameter's default
  kRequired,
  kOptional,  // left out, it follows from other keys or stays unset
};

struct WorkloadKey {
  Parameter parameter;
  Presence presence = Presence::kDefaulted;
  bool is_free_form = false;  // it takes several types, and its reader checks them
};

// In the order of a resolved workload.
const std::vector<WorkloadKey>& workload_keys();

// Whether a workload of GEMMs, which has no model, takes the key.
bool goes_with_gemm(const std::string& key);

}  // namespace vp_npu
