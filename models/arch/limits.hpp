// How much input the program takes. docs/run/input-files.md states each limit, as a test checks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "models/arch/isa/address_map.hpp"  // kMaxCores follows from the on-chip addresses
#include "models/arch/units.hpp"

namespace vp_npu {

// Files are held whole, so these also bound what a wrong file costs before it is refused.
constexpr std::size_t kMaxSettingsBytes = 4 * kMiB;  // a workload, hardware, sweep or scenario
constexpr std::size_t kMaxJsonBytes = 32 * kMiB;     // what programs write, such as config.json
constexpr std::size_t kMaxTokenizerBytes = 128 * kMiB;
constexpr std::size_t kMaxScoredTextBytes = 16 * kMiB;
constexpr std::size_t kMaxListingBytes = 64 * kMiB;  // transfers, or assembly

constexpr std::size_t kMaxJsonDepth = 64;
constexpr std::size_t kMaxJsonValues = 1'000'000;
constexpr std::size_t kMaxSettings = 1000;   // the keys of a file, a list counting as one
constexpr std::size_t kMaxKeyBytes = 200;    // of a setting, with its sections
constexpr std::size_t kMostColumns = 16384;  // as many as a spreadsheet has

// Three dimensions multiply within 63 bits.
constexpr std::int64_t kMaxDimension = (1 << 21) - 1;
constexpr std::int64_t kMaxLayers = 4096;
constexpr std::int64_t kMostExperts = 1024;
constexpr std::int64_t kMostSequences = 256;  // a token in the FIFO has 8 bits for its sequence
constexpr std::size_t kMostGemms = 256;
constexpr double kLongestAudioSeconds = 6 * 3600;

// Leaves room in 63 bits for the bytes of each operand and for padding.
constexpr double kMaxMacs = 0x1p58;
// 63 bits of picoseconds hold 106 days, and a run may take longer than its estimate.
constexpr double kMaxEstimatedDays = 30;

constexpr std::size_t kMostSweepPoints = 100'000;
constexpr std::size_t kMaxSweepBytes = 256 * kMiB;  // the settings of all points together

}  // namespace vp_npu
