#include "models/arch/limits.hpp"

#include <fmt/core.h>

#include "models/arch/config/files.hpp"
#include "tests/unit/input/requests.hpp"

namespace vp_npu::test {
namespace {

TEST_CASE("The manual states each limit", "[input]") {
  const auto size = [](std::size_t bytes) { return fmt::format("{} MiB", bytes / kMiB); };
  const auto count = [](std::size_t number) {
    std::string digits = std::to_string(number);
    for (auto at = static_cast<int>(digits.size()) - 3; at > 0; at -= 3) digits.insert(at, ",");
    return digits;
  };
  const std::vector<std::pair<std::string, std::string>> rows{
      {"scenario file", size(kMaxSettingsBytes)},
      {"other JSON", size(kMaxJsonBytes)},
      {"`tokenizer.json`", size(kMaxTokenizerBytes)},
      {"text to score", size(kMaxScoredTextBytes)},
      {"assembly", size(kMaxListingBytes)},
      {"levels of nesting", count(kMaxJsonDepth)},
      {"values in a JSON file", count(kMaxJsonValues)},
      {"keys that a file sets", count(kMaxSettings)},
      {"bytes of a dotted key", count(kMaxKeyBytes)},
      {"columns of a CSV file", count(kMostColumns)},
      {"token count", count(kMaxDimension)},
      {"layers", count(kMaxLayers)},
      {"experts", count(kMostExperts)},
      {"beams", count(kMostSequences)},
      {"GEMMs", count(kMostGemms)},
      {"audio", fmt::format("{} hours", kLongestAudioSeconds / 3600)},
      {"full context", fmt::format("{:.1e}", kMaxMacs)},
      {"simulated time", fmt::format("{} days", kMaxEstimatedDays)},
      {"cores", count(kMaxCores)},
      {"points of a sweep", count(kMostSweepPoints)},
      {"all its points", size(kMaxSweepBytes)}};
  const std::string manual = read_file(source_path("docs/run/input-files.md"));
  for (const auto& [what, limit] : rows) {
    INFO(what << ": " << limit);
    CHECK(contains(manual, fmt::format("{} | {} |", what, limit)));
  }
}

}  // namespace
}  // namespace vp_npu::test
