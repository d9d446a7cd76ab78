// The parts of the memory system that need no simulation.
#include <deque>
#include <set>

#include "models/common/shared_server.hpp"
#include "models/dram/timing/address_map.hpp"
#include "models/dram/timing/transfer_timer.hpp"
#include "tests/support/property.hpp"

namespace vp_npu {
namespace {

using test::pick;

DramConfig any_config() {
  const std::vector<const char*> mappings{"row_bank_column", "row_column_bank", "bank_row_column"};
  return dram_config({{{"device", std::string(test::pick_one(dram_devices()).name)},
                       {"channels", pick(1, kMostChannels)},
                       {"data_rate_mtps", static_cast<double>(pick(800, 6400))},
                       {"address_mapping", std::string(test::pick_one(mappings))},
                       {"bank_hash", pick(0, 1) == 1},
                       {"refresh", std::string("all_bank")}}});
}

struct Job {
  double start_ns;
  double left_ns;
  double end_ns = 0;
};

void serve_in_slices(std::vector<Job>& jobs, double slice_ns) {
  const auto unfinished = [](const Job& job) { return job.left_ns > 0; };
  for (int slice = 0; std::any_of(jobs.begin(), jobs.end(), unfinished); ++slice) {
    std::vector<Job*> active;
    for (Job& job : jobs) {
      if (job.start_ns <= slice * slice_ns && unfinished(job)) active.push_back(&job);
    }
    for (Job* job : active) {
      job->left_ns -= slice_ns / static_cast<double>(active.size());
      job->end_ns = (slice + 1) * slice_ns;
    }
  }
}

TEST_CASE("A shared server ends jobs when fine time slices would") {
  test::check_property(40, [] {
    SharedServer server;
    std::deque<SharedServer::Claim> claims;
    std::vector<Job> jobs;
    double now_ns = 0;
    for (std::int64_t count = pick(1, 6); count > 0; --count) {
      now_ns += pick(0, 20);
      jobs.push_back({now_ns + pick(0, 10), static_cast<double>(pick(1, 20))});
      claims.emplace_back(server, now_ns, jobs.back().start_ns, jobs.back().left_ns);
    }
    serve_in_slices(jobs, 1.0 / 64);
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      RC_ASSERT(std::abs(claims[job].end_ns() - jobs[job].end_ns) < 0.2);
    }
  });
}

TEST_CASE("A withdrawn claim delays nobody") {
  SharedServer server;
  const SharedServer::Claim kept(server, 0, 0, 100);
  SharedServer::Claim withdrawn(server, 10, 10, 1000);
  CHECK(kept.end_ns() == Approx(190));
  withdrawn.withdraw();
  CHECK(kept.end_ns() == Approx(100));
}

TEST_CASE("Consecutive granules go to different channels") {
  test::check_property(100, [] {
    const DramConfig config = any_config();
    const AddressMap map(config);
    const Address first = pick(0, 1 << 24) * config.channels;
    std::set<int> channels;
    for (int granule = 0; granule < config.channels; ++granule) {
      channels.insert(map.locate((first + granule) * kGranuleBytes).channel);
    }
    RC_ASSERT(static_cast<std::int64_t>(channels.size()) == config.channels);
    RC_ASSERT(*channels.rbegin() == config.channels - 1);
  });
}

TEST_CASE("A long sequential read fills every channel's bus") {
  test::check_property(20, [] {
    DramConfig config = any_config();
    config.mapping = AddressMapping::kRowBankColumn;  // the next row opens in another bank
    const std::int64_t bursts = pick(1 << 20, 1 << 26);
    const Region region{static_cast<Address>(pick(0, 1 << 24) * kBurstBytes),
                        {bursts * kBurstBytes}};
    const TransferCost cost = TransferTimer(config).charge(Direction::kRead, region, 0);
    RC_ASSERT(cost.bursts == bursts);
    // Now and then the hash puts two consecutive rows in one bank, and an unaligned sample
    // has a granule more than its 256.
    RC_ASSERT(cost.busy_ns == Approx(bursts * config.burst_ns / config.channels).epsilon(0.014));
  });
}

TEST_CASE("No transfer beats the data bus") {
  test::check_property(60, [] {
    const DramConfig config = any_config();
    TransferTimer timer(config);
    for (int transfer = 0; transfer < 4; ++transfer) {
      const Shape shape{pick(1, 600), pick(1, 1 << pick(0, 7)), pick(0, 20000), pick(1, 3),
                        pick(0, 1 << 20)};
      const TransferCost cost = timer.charge(static_cast<Direction>(pick(0, 1)),
                                             {static_cast<Address>(pick(0, 1 << 30)), shape}, 0);
      const double bus_ns = cost.bursts * config.burst_ns / config.channels;
      RC_ASSERT(cost.bursts * kBurstBytes >= shape.bytes());
      RC_ASSERT(cost.activates <= cost.bursts);
      RC_ASSERT(std::min(cost.service_ns, cost.busy_ns) >= bus_ns * 0.999);
    }
  });
}

}  // namespace
}  // namespace vp_npu
