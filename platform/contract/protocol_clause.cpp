// What statistics and traces assume of a launch, and what schedules assume of semaphores.
#include <map>

#include "platform/contract/clauses.hpp"
#include "platform/contract/exercises.hpp"
#include "platform/soc/own_process.hpp"

namespace vp_npu::contract {
namespace {

constexpr std::size_t kPasses = 80;  // more than a queue holds

void check_accounts(const FinishedCommand& ran, const std::string& what) {
  const Work& work = ran.work;
  const std::string_view name = info_of(ran.instruction.opcode).name;
  const double cycles = static_cast<double>(ran.end - ran.start) / kCyclePs;
  require(work.compute_cycles >= 0 && work.compute_cycles <= cycles + 1,
          "{}: a {} took {} cycles, and its engine alone needs {}", what, name, cycles,
          work.compute_cycles);
  require(work.sram_conflict_cycles >= 0 && work.sram_conflict_cycles <= cycles + 1,
          "{}: a {} took {} cycles, {} of them in conflicts", what, name, cycles,
          work.sram_conflict_cycles);
  require(work.peak_mac_cycles >= 0 && work.peak_mac_cycles <= cycles + 1,
          "{}: a {} took {} cycles, and at peak_macs_per_cycle it needs {}", what, name, cycles,
          work.peak_mac_cycles);
}

using Queues = std::map<QueueId, std::vector<FinishedCommand>>;

Queues run_checked(const Listing& listing, StreamBench& bench) {
  const Launched launched = bench.run(listing);
  const std::string& what = listing.what;
  require(launched.starts_reported == 1 && launched.ends_reported == 1,
          "{}: the probe must hear once that a launch starts, and once that it ends", what);
  require(launched.commands_started == launched.commands.size(),
          "{}: the probe heard of {} commands that started and {} that finished", what,
          launched.commands_started, launched.commands.size());
  Queues queues;
  for (const FinishedCommand& ran : launched.commands) {
    check_accounts(ran, what);
    std::vector<FinishedCommand>& queue = queues[ran.instruction.queue];
    require(queue.empty() || (queue.back().end <= ran.start &&
                              queue.back().command.sequence < ran.command.sequence),
            "{}: the queue {} did not run in order", what, queue_name(ran.instruction.queue));
    queue.push_back(ran);
  }
  return queues;
}

void check_semaphores(StreamBench& bench) {
  Queues queues = run_checked({"a pipeline of three engines", fmt::format(R"(
      SYNC on=vector signal=s0*2
      LOOP_BEGIN count={}
        LOAD wait=s0 signal=s1 run_bytes=1024 rows=1 planes=1 from.address=r1
        MATMUL wait=s1 signal=s2 m=4 n=16 k=16 a.type=int8 b.type=int8 out.type=fp32 out.address=4096
        ADD wait=s2 signal=s0 rows=4 cols=64 a.type=fp32 b.type=fp32 out.type=fp32 out.address=8192
      LOOP_END
      SYNC on=dma0 wait=s0*2)",
                                                                          kPasses)},
                              bench);
  const auto& loads = queues[kFirstDmaQueue];
  const auto& products = queues[kMacQueue];
  const auto& sums = queues[kVectorQueue];  // after the first SYNC
  require(loads.size() == kPasses + 1 && products.size() == kPasses && sums.size() == kPasses + 1,
          "a loop did not report each of its commands once in each pass");
  for (std::size_t pass = 0; pass < kPasses; ++pass) {
    require(loads[pass].end <= products[pass].start && products[pass].end <= sums[pass + 1].start &&
                (pass < 2 || sums[pass - 1].end <= loads[pass].start),
            "in pass {} of a loop, a command started before its semaphore was signalled", pass);
  }
}

void check_empty_commands(StreamBench& bench) {
  const Listing empty{"commands of size 0",
                      "LOAD signal=s1\nMATMUL wait=s1 signal=s2\nADD wait=s2"};
  for (const FinishedCommand& ran : bench.run(empty).commands)
    require(ran.start == ran.end, "a command of size 0 took time");
}

}  // namespace

void check_protocol(const Subject& subject) {
  check_socket(subject);
  run_in_own_process([&] {
    StreamBench bench(subject.hardware, subject.registry);
    for (const Exercise& exercise : exercises_for(subject.role))
      run_checked(exercise.listing, bench);
    check_semaphores(bench);
    check_empty_commands(bench);
  });
}

}  // namespace vp_npu::contract
