// The banked DRAM's timing against two cycle-level simulators. The test prints its errors in
// efficiency.
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "models/dram/timing/replay.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu {
namespace {

// A line of dram_patterns.txt.
struct Pattern {
  std::string device, name, kind, ops, order;
  std::int64_t run_bytes, stride_bytes, tile_rows, stream_offset, span_bytes, seed, runs;
  double time_ns, efficiency, hashed_efficiency, per_bank_efficiency;
  std::string doubt;
};

std::vector<Pattern> read_patterns() {
  std::ifstream file(test::source_path("tests/unit/memory/dram_patterns.txt"));
  std::vector<Pattern> patterns;
  for (std::string line; std::getline(file, line);) {
    if (line.front() == '#') continue;
    Pattern& p = patterns.emplace_back();
    std::istringstream fields(line);
    fields >> p.device >> p.name >> p.kind >> p.ops >> p.order >> p.run_bytes >> p.stride_bytes >>
        p.tile_rows >> p.stream_offset >> p.span_bytes >> p.seed >> p.runs >> p.time_ns >>
        p.efficiency >> p.hashed_efficiency >> p.per_bank_efficiency >> p.doubt;
    REQUIRE_FALSE(fields.fail());
  }
  return patterns;
}

// Streams take turns. A strided one covers a matrix tile by tile, each `tile_rows` runs high.
// Visits every `step`th run.
template <class Visit>
void for_runs(const Pattern& p, std::int64_t step, Visit&& visit) {
  const auto streams = static_cast<std::int64_t>(p.order.size());
  std::uint64_t random = p.seed;
  for (std::int64_t run = 0; run < p.runs; run += step) {
    const int stream = p.order[run % streams] - 'A';
    const Direction direction = p.ops[stream] == 'R' ? Direction::kRead : Direction::kWrite;
    if (p.kind == "random") {
      random = random * 6364136223846793005U + 1442695040888963407U;
      visit(direction, (random >> 33) % (p.span_bytes / p.run_bytes) * p.run_bytes);
    } else {
      const std::int64_t tile = run / streams / p.tile_rows;
      const std::int64_t across = p.stride_bytes / p.run_bytes;
      const std::int64_t row = tile / across * p.tile_rows + run / streams % p.tile_rows;
      visit(direction,
            stream * p.stream_offset + row * p.stride_bytes + tile % across * p.run_bytes);
    }
  }
}

double replayed_ns(const Pattern& p, const DramConfig& config, bool as_tiles) {
  const std::int64_t rows = as_tiles ? p.tile_rows : 1;
  Replay replay(config);
  for_runs(p, rows, [&](Direction direction, Address address) {
    replay.offer(direction, {address, {p.run_bytes, rows, p.stride_bytes}});
  });
  return replay.finish().time_ns;
}

struct Variant {
  const char* name;
  bool bank_hash;
  const char* refresh;
  double Pattern::*efficiency;
};

struct Errors {
  double sum = 0;
  double worst = 0;
  int count = 0;

  void add(double error) {
    sum += std::abs(error);
    worst = std::max(worst, std::abs(error));
    ++count;
  }
  double mean() const { return sum / count; }
};

void compare(const Variant& variant, bool as_tiles) {
  Errors firm;
  Errors doubtful;
  for (const Pattern& p : read_patterns()) {
    if (p.*variant.efficiency == 0 || (as_tiles && p.tile_rows <= 1)) continue;
    const DramConfig config = dram_config({{{"device", p.device},
                                            {"channels", std::int64_t{1}},
                                            {"data_rate_mtps", 0.0},
                                            {"address_mapping", std::string("row_bank_column")},
                                            {"bank_hash", variant.bank_hash},
                                            {"refresh", std::string(variant.refresh)}}});
    const double reference_ns = p.time_ns * p.efficiency / p.*variant.efficiency;
    const double percent = 100 * (reference_ns / replayed_ns(p, config, as_tiles) - 1);
    (p.doubt == "-" ? firm : doubtful).add(percent);
    if (std::abs(percent) > 5) {
      std::printf("  %s %s %+.1f%% %s\n", p.device.c_str(), p.name.c_str(), percent,
                  p.doubt.c_str());
    }
  }
  std::printf("%s, %s: %d firm rows, mean %.1f%%, worst %.1f%%; %d doubtful, %.1f%%, %.1f%%\n",
              variant.name, as_tiles ? "tiles" : "runs", firm.count, firm.mean(), firm.worst,
              doubtful.count, doubtful.mean(), doubtful.worst);
  CHECK(firm.mean() < 3);
  CHECK(firm.worst < 10);
}

TEST_CASE("DRAM times agree with DRAMSys and Ramulator") {
  const std::array<Variant, 3> variants{
      {{"no hash", false, "all_bank", &Pattern::efficiency},
       {"bank hash", true, "all_bank", &Pattern::hashed_efficiency},
       {"per-bank refresh", false, "per_bank", &Pattern::per_bank_efficiency}}};
  for (const bool as_tiles : {false, true}) {
    for (const Variant& variant : variants) compare(variant, as_tiles);
  }
}

}  // namespace
}  // namespace vp_npu
