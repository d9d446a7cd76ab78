// The clauses on how long things take.
#include <algorithm>
#include <cmath>

#include "models/arch/isa/footprint.hpp"
#include "platform/contract/clauses.hpp"
#include "platform/contract/exercises.hpp"
#include "platform/soc/own_process.hpp"

namespace vp_npu::contract {
namespace {

// A formula may miss by this share of the measured time, and by these cycles more.
constexpr double kFormulaTolerance = 0.25;
constexpr double kFormulaSlackCycles = 8;

// For each exercise, its launch's time and a sum over the times of its commands.
Figures exercise_times(const Subject& subject, bool moves_data) {
  return figures_from_own_process([&] {
    StreamBench bench(subject.with_data(moves_data), subject.registry);
    Figures times;
    for (const Exercise& exercise : exercises_for(subject.role)) {
      const Launched launched = bench.run(exercise.listing);
      Picoseconds busy = 0;
      for (const FinishedCommand& ran : launched.commands) busy += ran.end - ran.start;
      times.insert(times.end(), {launched.time / kCyclePs, busy / kCyclePs});
    }
    return times;
  });
}

void compare_times(const Subject& subject, const Figures& first, const Figures& second,
                   const char* difference) {
  const std::vector<Exercise> exercises = exercises_for(subject.role);
  for (std::size_t at = 0; at < first.size(); ++at) {
    require(first[at] == second[at], "{} took {} cycles, and {} {}", exercises[at / 2].listing.what,
            first[at], second[at], difference);
  }
}

// Each instruction asks for more than the one before. r3 counts the repeats.
using Ladder = std::vector<std::string>;

Ladder product_ladder(DataType type) {
  Ladder ladder;
  for (const auto [m, k, n] : {std::array{1, 16, 16},
                               {1, 64, 16},
                               {1, 64, 64},
                               {16, 64, 64},
                               {16, 200, 64},
                               {16, 200, 130},
                               {100, 200, 130}}) {
    ladder.push_back(fmt::format(
        "MATMUL m={} k={} n={} a.type={} a.pitch=512 b.type=int8 b.address=0x10000 b.pitch=256 "
        "b_transposed=1 out.type=fp32 out.address=0x20000 out.pitch=1024",
        m, k, n, name_of(type)));
  }
  return ladder;
}

Ladder vector_ladder(const char* opcode) {
  Ladder ladder;
  for (const auto [rows, cols] : {std::array{1, 16}, {1, 300}, {4, 300}, {4, 2048}, {32, 2048}}) {
    ladder.push_back(
        fmt::format("{} rows={} cols={} a.type=fp16 a.pitch=4096 b.type=fp16 "
                    "b.address=0x20000 out.type=fp16 out.pitch=4096",
                    opcode, rows, cols));
  }
  return ladder;
}

Ladder transfer_ladder(const char* pattern) {
  Ladder ladder;
  for (std::int64_t bytes = 2 * kKiB; bytes <= 128 * kKiB; bytes *= 4)
    ladder.push_back(fmt::format(fmt::runtime(pattern), bytes) + " rows=1 planes=1");
  return ladder;
}

std::vector<Ladder> ladders_for(Role role) {
  switch (role) {
    case Role::kCommandProcessor:
      return {{"LOOP_BEGIN count=100\nS_ADD result=@r2 a=r2 b=1\nLOOP_END",
               "LOOP_BEGIN count=1000\nS_ADD result=@r2 a=r2 b=1\nLOOP_END"}};
    case Role::kMac:
      return {product_ladder(DataType::kInt8), product_ladder(DataType::kFp16)};
    case Role::kVector:
      return {vector_ladder("ADD"), vector_ladder("SILU"), vector_ladder("RMS_NORM")};
    case Role::kSram:
      return {transfer_ladder("COPY run_bytes={0} to.address=0x40000")};
    default:
      return {transfer_ladder("LOAD run_bytes={0} from.address=r1+r3*{0}"),
              transfer_ladder("STORE run_bytes={0} to.address=r1+r3*{0}")};
  }
}

struct Rung {
  Launched launched;
  double least_cycles;
  double mean_cycles;
};

// A DRAM's time depends on the moment, so its transfers are repeated over several refreshes.
Rung climb(Role role, const std::string& code, StreamBench& bench) {
  const int repeats = role == Role::kDram ? 256 : 2;
  Rung rung{bench.run(
      {"`" + code + "`",
       fmt::format("LOOP_BEGIN count={} index=@r3 step=1\n{}\nWAIT\nLOOP_END", repeats, code)})};
  if (role == Role::kCommandProcessor) {
    rung.least_cycles = rung.mean_cycles = rung.launched.time / kCyclePs;
    return rung;
  }
  rung.least_cycles = INFINITY;
  for (const FinishedCommand& ran : rung.launched.commands) {
    const double cycles = (ran.end - ran.start) / kCyclePs;
    rung.least_cycles = std::min(rung.least_cycles, cycles);
    rung.mean_cycles += cycles / repeats;
  }
  return rung;
}

double transfer_cycles(Role role, const CostModel& costs, const FinishedCommand& ran) {
  const Shape shape{ran.command.as<Transfer>().run_bytes};
  const auto bytes = static_cast<double>(shape.bytes());
  if (role == Role::kDma) return costs.dma_setup_cycles + costs.dma_cycles(shape);
  if (role == Role::kSram) return 2 * bytes / costs.sram_bytes_per_cycle;
  if (role == Role::kInterconnect)
    return costs.interconnect_latency_cycles + bytes / costs.interconnect_bytes_per_cycle;
  const bool reads = ran.instruction.opcode == Opcode::kLoad;
  const double busy_ns = costs.dram_busy_ns(reads ? Direction::kRead : Direction::kWrite, shape);
  return (costs.dram_latency_ns + busy_ns) / costs.cycle_ns;
}

double predicted_cycles(Role role, const CostModel& costs, const Launched& launched) {
  if (role == Role::kCommandProcessor) return launched.instructions * costs.issue_cycles;
  const FinishedCommand& ran = launched.commands.at(0);
  if (role == Role::kMac) return costs.matmul_cycles(ran.command.as<Matmul>());
  if (role == Role::kVector)
    return costs.vector_cycles(ran.instruction.opcode, ran.command.as<Vector>());
  return transfer_cycles(role, costs, ran);
}

}  // namespace

void check_time_without_data(const Subject& subject) {
  compare_times(subject, exercise_times(subject, true), exercise_times(subject, false),
                "without data");
}

void check_determinism(const Subject& subject) {
  compare_times(subject, exercise_times(subject, true), exercise_times(subject, true),
                "in a second run");
}

void check_monotonic_time(const Subject& subject) {
  run_in_own_process([&] {
    StreamBench bench(subject.among_ideal_partners(), subject.registry);
    for (const Ladder& ladder : ladders_for(subject.role)) {
      double before = 0;
      for (const std::string& code : ladder) {
        const double cycles = climb(subject.role, code, bench).least_cycles;
        require(cycles >= before, "`{}` took {} cycles, and a smaller one {}", code, cycles,
                before);
        before = cycles;
      }
    }
  });
}

void check_cost_formulas(const Subject& subject) {
  run_in_own_process([&] {
    const Hardware hardware = subject.among_ideal_partners();
    const CostModel costs = subject.registry.cost_model(hardware);
    StreamBench bench(hardware, subject.registry);
    for (const Ladder& ladder : ladders_for(subject.role)) {
      for (const std::string& code : ladder) {
        const Rung rung = climb(subject.role, code, bench);
        const double predicted = predicted_cycles(subject.role, costs, rung.launched);
        require(std::abs(predicted - rung.mean_cycles) <=
                    kFormulaTolerance * rung.mean_cycles + kFormulaSlackCycles,
                "`{}` took {:.0f} cycles, and the formulas give {:.0f}", code, rung.mean_cycles,
                predicted);
      }
    }
  });
}

}  // namespace vp_npu::contract
