#include <algorithm>
#include <cmath>
#include <deque>
#include <random>

#include "models/sram/bank_map.hpp"
#include "tests/support/property.hpp"
#include "tests/unit/engines/bank_arbiter.hpp"
#include "tests/unit/engines/engine_bench.hpp"

namespace vp_npu::test {
namespace {

constexpr BankLayout kMobile{8, 64, 1, 1, 64};
constexpr std::array<BankLayout, 5> kLayouts{
    {kMobile, {4, 64, 1, 1, 16}, {16, 32, 1, 1, 64}, {6, 64, 1, 2, 64}, {4, 32, 2, 4, 32}}};

Hardware hardware_with(const BankLayout& layout) {
  return engine_hardware(Role::kSram, {{"banks", layout.banks},
                                       {"bank_bytes_per_cycle", layout.word_bytes},
                                       {"ports", layout.ports},
                                       {"interleave_words", layout.interleave_words},
                                       {"queue_words", layout.queue_words},
                                       {"size_kb", std::int64_t{16384}}});
}

// One bench for each of kLayouts.
std::deque<EngineBench> all_benches() {
  std::deque<EngineBench> benches;
  for (const BankLayout& layout : kLayouts) benches.emplace_back(hardware_with(layout));
  return benches;
}

// When each user ends, on an SRAM that is idle at first.
std::vector<Cycles> model_ends(EngineBench& bench, const std::vector<SramUser>& users) {
  const Cycles origin = bench.now() + 1'000'000;
  std::vector<Cycles> ends;
  for (const SramUser& user : users) {
    Footprint footprint;
    for (const Region& region : user.regions)
      footprint.add(Space::kLocal, Direction::kRead, region);
    ends.push_back(user.start +
                   bench.claim(origin + user.start, footprint, user.own_cycles).cycles);
  }
  return ends;
}

double relative_error(Cycles model, Cycles reference) {
  return std::abs(static_cast<double>(model - reference)) / reference;
}

// Two to four engines, each with one to three operands and a pace of 64 to 512 bytes a cycle.
std::vector<SramUser> random_users(std::mt19937& random, std::int64_t odd_bytes) {
  const auto below = [&](std::int64_t limit) {
    return static_cast<std::int64_t>(random() % limit);
  };
  std::vector<SramUser> users(2 + below(3));
  Cycles start = 0;
  for (SramUser& user : users) {
    std::int64_t bytes = 0;
    user.regions.resize(1 + below(3));
    for (Region& region : user.regions) {
      const std::int64_t run = 64 << below(3);
      const std::array<std::int64_t, 4> pitches{run, run + 64, 2 * run + odd_bytes, 512};
      region = {static_cast<Address>(64 * below(64)), {run, 300 + below(300), pitches[below(4)]}};
      bytes += region.shape.bytes();
    }
    user.start = start;
    user.own_cycles = bytes / (64 << below(4));
    start += below(300);
  }
  return users;
}

struct Errors {
  double mean = 0;
  double worst = 0;
};

// Of each command's duration. A quarter of the pitches have `odd_bytes` added.
Errors errors_in_mixes(std::int64_t odd_bytes) {
  auto benches = all_benches();
  std::mt19937 random(1);
  Errors errors;
  int commands = 0;
  for (std::size_t mix = 0; mix < 100; ++mix) {
    const std::size_t i = mix % kLayouts.size();
    const std::vector<SramUser> users = random_users(random, odd_bytes);
    const std::vector<Cycles> model = model_ends(benches[i], users);
    const std::vector<Cycles> reference = arbiter_ends(kLayouts[i], users);
    for (std::size_t user = 0; user < users.size(); ++user) {
      const Cycles start = users[user].start;
      const double error = relative_error(model[user] - start, reference[user] - start);
      errors.mean += (error - errors.mean) / ++commands;
      errors.worst = std::max(errors.worst, error);
    }
  }
  SUCCEED("mean error " << errors.mean << ", worst " << errors.worst << " of " << commands);
  return errors;
}

TEST_CASE("The bank map counts the same words as a walk over them", "[sram]") {
  check_property(200, [] {
    const BankLayout layout{pick(1, 9), pick(1, 16), 1, pick(1, 3), 8};
    const Region region{static_cast<Address>(pick(0, 999)),
                        {pick(1, 90), pick(1, 50), pick(0, 128), pick(1, 5), pick(0, 512)}};
    std::vector<double> expected(layout.banks);
    for (const std::int64_t bank : banks_of(region, layout)) ++expected[bank];
    BankMap map(layout);
    map.use_of({region.address + 1, region.shape});
    RC_ASSERT(map.use_of(region).words == expected);
    RC_ASSERT(map.use_of(region).words == expected);  // as remembered
  });
}

TEST_CASE("The bank map stays right when it has to forget", "[sram]") {
  BankMap map(kMobile);
  int wrong = 0;
  for (std::int64_t i = 0; i < 20000; ++i) {
    const std::int64_t rows = 1 + i % 7;
    wrong += map.use_of({0, {64, rows, 512 * (1 + i)}}).words[0] == rows ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("SRAM conflicts agree with counts on paper", "[sram]") {
  EngineBench coarse(hardware_with({8, 64, 1, 1024, 64}));
  EngineBench banked(hardware_with(kMobile));
  Hardware without_conflicts = hardware_with(kMobile);
  without_conflicts[Role::kSram] = default_component(ideal_sram().info);
  EngineBench ideal(without_conflicts);
  const auto ends = [&](const std::vector<SramUser>& users) { return model_ends(banked, users); };
  const Region dense{0, {51200}};  // 100 words in each bank
  const Region first_bank{0, {64, 400, 512}};
  const Region second_bank{64, first_bank.shape};
  using Ends = std::vector<Cycles>;

  CHECK(ends({{0, 10, {dense}}}) == Ends{100});
  CHECK(ends({{0, 300, {dense}}}) == Ends{300});
  CHECK(ends({{0, 10, {first_bank}}, {0, 10, {second_bank}}}) == Ends{400, 400});
  CHECK(ends({{0, 100, {dense}}, {0, 100, {dense}}, {100, 100, {dense}}}) == Ends{100, 200, 300});
  // A queue of 64 words reaches one bank ahead at most, and only from the last 63 of its 1024.
  CHECK(model_ends(coarse, {{0, 10, {{0, {2 * 1024 * 64}}}}}) == Ends{2 * 1024 - 63});
  // A slow command leaves the rest of the bandwidth to others.
  CHECK(ends({{0, 1000, {dense}}, {0, 200, {dense}}}) == Ends{1000, 200});
  CHECK(ends({{0, 200, {dense}}, {0, 100, {dense}}}) == Ends{200, 200});
  CHECK(model_ends(ideal, {{0, 10, {first_bank}}, {0, 10, {dense}}}) == Ends{50, 100});

  const Transfer column{64, 400, 1, {0, 512}, {0, 512}};
  const Outcome copy = banked.run(kFirstDmaQueue, Opcode::kCopy, column);
  CHECK(copy.cycles == 800);
  CHECK(copy.work.compute_cycles + copy.work.sram_conflict_cycles == copy.cycles);
  CHECK(ideal.run(kFirstDmaQueue, Opcode::kCopy, column).work.sram_conflict_cycles == 0);

  // Each run straddles two words of one bank: 800 cycles, of which the memory hides 16 + 700.
  coarse.memory_waits = 700;
  const Outcome load =
      coarse.run(kFirstDmaQueue, Opcode::kLoad, Transfer{2, 400, 1, {0, 2}, {63, 128}});
  CHECK(load.cycles == 800);
  CHECK(load.work.sram_conflict_cycles == 800 - 716);
}

TEST_CASE("Strides cost within 10% of a cycle-by-cycle arbiter", "[sram]") {
  auto benches = all_benches();
  double worst = 0;
  for (std::size_t i = 0; i < kLayouts.size(); ++i) {
    for (const std::int64_t run : {2, 64, 100, 256}) {
      for (const std::int64_t pitch : {0, 66, 128, 192, 256, 320, 512, 514, 576, 1024, 4096}) {
        const std::vector<SramUser> users{{0, 100, {{192, {run, 1024, pitch}}}}};
        if (run == pitch) continue;  // the model merges such runs
        const double error =
            relative_error(model_ends(benches[i], users)[0], arbiter_ends(kLayouts[i], users)[0]);
        CAPTURE(i, run, pitch);
        CHECK(error < 0.1);
        worst = std::max(worst, error);
      }
    }
  }
  SUCCEED("worst error: " << worst);
}

TEST_CASE("Engines that share banks end within 10% of a cycle-by-cycle arbiter", "[sram]") {
  const Errors errors = errors_in_mixes(0);
  CHECK(errors.worst < 0.1);
}

// Such rows creep through the banks, so that engines collide in bursts; the model sees even rates.
TEST_CASE("Engines with pitches just off whole words stay near the arbiter", "[sram]") {
  const Errors errors = errors_in_mixes(2);
  CHECK(errors.mean < 0.05);
  CHECK(errors.worst < 0.25);
}

}  // namespace
}  // namespace vp_npu::test
