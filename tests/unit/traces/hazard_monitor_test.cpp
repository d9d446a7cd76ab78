#include "traces/check/hazard_monitor.hpp"

#include <bitset>

#include "models/arch/isa/footprint.hpp"
#include "tests/support/property.hpp"
#include "tests/unit/traces/synthetic_run.hpp"

namespace vp_npu::test {
namespace {

constexpr std::int64_t kWeights = 0x10000;  // 4 KB are loaded here
constexpr std::int64_t kResults = 0x20000;

Job move(Opcode opcode, QueueId queue, std::int64_t from, std::int64_t to, std::int64_t bytes) {
  return {opcode, queue, Transfer{bytes, 1, 1, {from}, {to}}};
}

Job load(std::int64_t to, QueueId queue = kDma0) {
  return move(Opcode::kLoad, queue, kWeights, to, 64);
}

Job convert(std::int64_t from, std::int64_t to) {
  Vector fields;
  fields.rows = 1;
  fields.cols = 64;
  fields.a = {from, static_cast<std::int64_t>(DataType::kInt8)};
  fields.out = {to, static_cast<std::int64_t>(DataType::kInt8)};
  return {Opcode::kConvert, kVectorQueue, fields};
}

struct Checked {
  HazardMonitor monitor;
  SyntheticRun run{monitor};

  Checked() {
    monitor.memory_loaded(kWeights, 4096);
    run.launch("decode", {"control", "q_proj"});
  }

  std::string findings() {
    run.end();
    std::string text;
    for (const std::string& finding : monitor.findings()) text += finding + "\n";
    return text;
  }
};

using Bytes = std::bitset<1024>;

Bytes bytes_in(const Region& region) {
  Bytes bytes;
  for_each_run(region, [&](Address address, std::int64_t /*plane*/, std::int64_t /*row*/) {
    for (std::int64_t byte = 0; byte < region.shape.run_bytes; ++byte) bytes.set(address + byte);
  });
  return bytes;
}

Bytes bytes_in(std::optional<ByteRange> range) {
  if (!range) return {};
  return bytes_in(Region{range->begin, {static_cast<std::int64_t>(range->end - range->begin)}});
}

Region any_region() {
  const std::vector<std::int64_t> pitches{0, 3, 16, 16, 32, 37, 64};
  return {static_cast<Address>(pick(0, 90)),
          {pick(1, 12), pick(1, 6), pick_one(pitches), pick(1, 3), pick_one(pitches)}};
}

// A program of small copies, judged byte by byte on the transitive closure of its order.
class Oracle {
 public:
  // `semaphore` from queue a to queue b has the id 4 a + b.
  Job add_random_copy() {
    const auto queue = static_cast<QueueId>(pick(0, kSyntheticQueues - 1));
    const Transfer transfer{pick(1, 4), pick(1, 3), 1, {pick(0, 250), 16}, {pick(0, 250), 16}};
    Job job(Opcode::kCopy, queue, transfer);
    Node node{bytes_in(region_of(transfer, transfer.from)),
              bytes_in(region_of(transfer, transfer.to)), queue, before_drain_};
    for (std::size_t other = 0; other < nodes_.size(); ++other) {
      if (nodes_[other].queue == queue) follow(node, other);
    }
    for (QueueId peer = 0; peer < kSyntheticQueues; ++peer) {
      const auto taken = static_cast<std::uint16_t>(pick(0, counts_[4 * peer + queue].size()));
      if (taken > 0) job.wait(4 * peer + queue, taken);
      for (int count = 0; count < taken; ++count) {
        follow(node, counts_[4 * peer + queue].front());
        counts_[4 * peer + queue].pop_front();
      }
      const auto given = static_cast<std::uint16_t>(peer == queue ? 0 : pick(0, 2));
      if (given > 0) job.signal(4 * queue + peer, given);
      counts_[4 * queue + peer].insert(counts_[4 * queue + peer].end(), given, nodes_.size());
    }
    nodes_.push_back(node);
    return job.lasting(pick(0, 5000));
  }

  void drain() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) before_drain_.set(node);
  }

  bool has_race() const {
    for (std::size_t later = 0; later < nodes_.size(); ++later) {
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        const Node& a = nodes_[earlier];
        const Node& b = nodes_[later];
        const Bytes clash = (a.writes & (b.reads | b.writes)) | (a.reads & b.writes);
        if (!b.after[earlier] && clash.any()) return true;
      }
    }
    return false;
  }

 private:
  struct Node {
    Bytes reads, writes;
    QueueId queue;
    std::bitset<32> after;
  };

  void follow(Node& node, std::size_t other) const {
    node.after |= nodes_[other].after;
    node.after.set(other);
  }

  std::vector<Node> nodes_;
  std::bitset<32> before_drain_;
  std::array<std::deque<std::size_t>, 16> counts_;  // who gave each
};

}  // namespace

TEST_CASE("Double buffering is clean, and each dropped wait is found despite lucky timing") {
  const std::string dropped = GENERATE("", "read after write", "write after read");
  Checked checked;
  for (std::int64_t tile = 0; tile < 6; ++tile) {
    // The side that does not wait is so slow that it never comes too early.
    Job fill = load(tile % 2 * 64).signal(0);
    Job use = convert(tile % 2 * 64, 512).signal(1);
    if (dropped == "write after read") fill.lasting(100'000);
    if (dropped != "write after read" && tile >= 2) fill.wait(1);
    if (dropped == "read after write") {
      checked.run.issue(Job(Opcode::kSync, kVectorQueue).lasting(100'000));
    } else {
      use.wait(0);
    }
    checked.run.issue(fill);
    checked.run.issue(use);
  }
  checked.run.issue(Job(Opcode::kSync, kDma0).wait(1, 2));
  const std::string findings = checked.findings();
  CHECK(findings.substr(0, findings.find(" in decode")) == dropped);
  CHECK((checked.monitor.count() == 0) == dropped.empty());
}

TEST_CASE("A hazard names both commands and the bytes, whichever ran first") {
  Checked checked;
  checked.run.issue(load(0x100).in(1, {3, 7}).lasting(GENERATE(10, 10'000)));
  checked.run.issue(load(0x130, kDma1));
  CHECK(checked.findings() ==
        "write after write in decode: LOAD on dma1 (offset 0x20, operator control) writes SRAM "
        "bytes 0x130 to 0x13f, and nothing orders it after LOAD on dma0 (offset 0x10, operator "
        "q_proj, step 3, layer 7), which writes them\n");
}

TEST_CASE("WAIT and the end of a launch order everything") {
  Checked checked;
  checked.run.issue(load(0));
  checked.run.drain();
  checked.run.issue(convert(0, 64));
  checked.run.end();
  checked.run.launch("decode");
  checked.run.issue(move(Opcode::kStore, kDma1, 64, kResults, 64));
  CHECK(checked.findings().empty());
}

TEST_CASE("The sequencer precedes later commands, but follows earlier ones only after WAIT") {
  const bool waits = GENERATE(true, false);
  Checked checked;
  checked.run.access(Direction::kWrite, kResults, 8);
  checked.run.issue(move(Opcode::kLoad, kDma0, kResults, 0, 8));
  checked.run.issue(move(Opcode::kStore, kDma0, 0, kResults + 8, 8));
  waits ? checked.run.drain() : checked.run.run();
  checked.run.access(Direction::kRead, kResults + 12, 4);
  const std::string findings = checked.findings();
  CHECK(checked.monitor.count() == (waits ? 0 : 1));
  CHECK(contains(findings, "the sequencer (offset 0x40) reads system memory bytes 0x2000c to") ==
        !waits);
}

TEST_CASE("Reads of bytes that were never written or loaded are found") {
  Checked checked;
  SECTION("in SRAM") {
    checked.run.issue(load(0).signal(0));
    checked.run.issue(convert(1, 512).wait(0));
    CHECK(contains(checked.findings(), "reads SRAM bytes 0x40 to 0x40, which nothing has written"));
  }
  SECTION("in any plane that a GATHER may read") {
    const std::int64_t limit = GENERATE(64, 65);
    checked.run.issue(load(0));
    checked.run.issue(
        {Opcode::kGather, kDma0, Transfer{64, 1, 2, {kWeights, 0, 64}, {512, 0, 64}, 0, limit}});
    CHECK(contains(checked.findings(), "bytes 0x11000 to 0x1103f") == (limit == 65));
    CHECK(checked.monitor.count() == limit - 64);
  }
}

TEST_CASE("Tiles that interleave without sharing a byte are no hazard") {
  const std::int64_t second = GENERATE(8, 7);
  Checked checked;
  checked.run.issue({Opcode::kLoad, kDma0, Transfer{8, 512, 1, {kWeights, 8}, {0, 16}}});
  checked.run.issue({Opcode::kLoad, kDma1, Transfer{8, 512, 1, {kWeights, 8}, {second, 16}}});
  CHECK(checked.findings().empty() == (second == 8));
}

TEST_CASE("A semaphore has one signalling and one waiting queue, and balances") {
  Checked checked;
  checked.run.issue(Job(Opcode::kSync, kDma0).signal(5, 2));
  SECTION("two signallers") {
    checked.run.issue(Job(Opcode::kSync, kDma1).signal(5));
    checked.run.issue(Job(Opcode::kSync, kMacQueue).wait(5, 3));
    CHECK(contains(checked.findings(), "two signalling queues in decode: SYNC on dma0"));
  }
  SECTION("two waiters") {
    checked.run.issue(Job(Opcode::kSync, kMacQueue).wait(5));
    checked.run.issue(Job(Opcode::kSync, kDma1).wait(5));
    CHECK(contains(checked.findings(), "two waiting queues in decode: SYNC on mac"));
  }
  SECTION("a count is left") {
    checked.run.issue(Job(Opcode::kSync, kMacQueue).wait(5));
    CHECK(contains(checked.findings(), "s5 is raised by 2, first by SYNC on dma0"));
  }
  checked.monitor.launch_finished(true, 0, 0);  // a fault explains any imbalance
  CHECK(checked.monitor.count() == 1);
}

TEST_CASE("Every finding is counted, and the first are listed") {
  Checked checked;
  for (std::int64_t tile = 0; tile < 50; ++tile) checked.run.issue(convert(tile * 64, 8192));
  checked.run.end();
  CHECK(checked.monitor.count() == 50);
  CHECK(checked.monitor.findings().size() == HazardMonitor::kMaxFindings);
}

TEST_CASE("Strided regions and byte sets agree with bitmaps") {
  check_property(1000, [] {
    const Region a = any_region();
    const Region b = any_region();
    const Bytes shared = bytes_in(find_shared_bytes(a, b));
    RC_ASSERT(shared.any() == (bytes_in(a) & bytes_in(b)).any());
    RC_ASSERT((shared & bytes_in(a) & bytes_in(b)) == shared);

    ByteSet set;
    Bytes held;
    for (std::int64_t count = pick(0, 12); count > 0; --count) {
      const Region region = any_region();
      set.insert(region);
      held |= bytes_in(region);
    }
    const Bytes missing = bytes_in(set.find_missing(a));
    RC_ASSERT(missing.any() == (bytes_in(a) & ~held).any());
    RC_ASSERT((missing & bytes_in(a) & ~held) == missing);
    RC_ASSERT(set.intersects(hull_of(b)) == (bytes_in(hull_of(b)) & held).any());
  });
}

TEST_CASE("The monitor finds a race exactly when the closure of the order has one") {
  std::array<int, 2> verdicts{};
  check_property(500, [&] {
    Checked checked;
    checked.run.issue(move(Opcode::kLoad, kDma0, kWeights, 0, 1024));
    checked.run.drain();
    Oracle oracle;
    for (std::int64_t count = pick(2, 20); count > 0; --count) {
      checked.run.issue(oracle.add_random_copy());
      if (pick(0, 9) != 0) continue;
      checked.run.drain();
      oracle.drain();
    }
    checked.run.run();
    RC_ASSERT((checked.monitor.count() > 0) == oracle.has_race());
    ++verdicts[oracle.has_race() ? 1 : 0];
  });
  CHECK(std::min(verdicts[0], verdicts[1]) > 100 / kThinning);
}

}  // namespace vp_npu::test
