// The roles that others reach through a target socket, driven directly.
#include <numeric>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/common/clock.hpp"
#include "models/dram/dram.hpp"
#include "models/interconnect/interconnect.hpp"
#include "models/probe/probe.hpp"
#include "models/sram/sram.hpp"
#include "platform/contract/clauses.hpp"
#include "platform/soc/own_process.hpp"

namespace vp_npu::contract {
namespace {

using Data = std::vector<std::uint8_t>;
using sc_core::sc_time;

class SocketBench : public sc_core::sc_module {
 public:
  SocketBench(const sc_core::sc_module_name& name, const Subject& subject)
      : sc_module(name), hardware_(subject.with_data(true)) {
    const Registry& registry = subject.registry;
    if (subject.role == Role::kSram) {
      sram_ = registry.make<Sram>("sram", hardware_, clock_, probe_);
      socket_.bind(sram_->port);
      return;
    }
    dram_ = registry.make<Dram>("dram", hardware_, clock_, probe_);
    if (subject.role == Role::kDram) {
      socket_.bind(dram_->port);
      return;
    }
    interconnect_ = registry.make<Interconnect>("interconnect", hardware_, clock_, probe_);
    socket_.bind(interconnect_->initiators);
    interconnect_->memory.bind(dram_->port);
  }

  void check_claim() {
    Footprint footprint;
    footprint.add(Space::kLocal, Direction::kRead, {0, {4 * kKiB}});
    auto* claim = new SramClaim;  // the payload frees it
    claim->footprint = &footprint;
    tlm::tlm_generic_payload payload;
    payload.set_extension(claim);
    bool waited = true;
    in_threads(1, [&](int /*thread*/) {
      const auto before = sc_core::sc_delta_count();
      sc_time delay;
      socket_->b_transport(payload, delay);
      waited = sc_core::sc_delta_count() != before;
    });
    require(!waited, "the SRAM waited while it served a claim");
  }

  void check_accesses() {
    Data written(300);
    std::iota(written.begin(), written.end(), 7);
    const Data original = written;
    require(access(tlm::TLM_WRITE_COMMAND, 4000, written) == tlm::TLM_OK_RESPONSE,
            "a write did not get TLM_OK_RESPONSE");
    Data found(original.size());
    require(access(tlm::TLM_READ_COMMAND, 4000, found) == tlm::TLM_OK_RESPONSE,
            "a read did not get TLM_OK_RESPONSE");
    require(written == original && found == original, "a read did not give what was written");
    require(access(tlm::TLM_READ_COMMAND, hardware_.dram_bytes() - 4, found) ==
                tlm::TLM_ADDRESS_ERROR_RESPONSE,
            "a read past the DRAM's end did not get TLM_ADDRESS_ERROR_RESPONSE");
  }

  // An initiator may run ahead of the simulation's time.
  void check_annotated_delay() {
    const sc_time ahead = clock_.cycles(10000);
    Data data(64);
    const sc_time taken =
        in_threads(1, [&](int /*thread*/) { transport(tlm::TLM_READ_COMMAND, 0, data, ahead); });
    require(taken >= ahead, "a read that arrived {} ahead ended after {}", ahead.to_string(),
            taken.to_string());
  }

  void check_sharing() {
    constexpr int kThreads = 4;
    Data data(256 * kKiB);
    const sc_time taken = in_threads(kThreads, [&](int thread) {
      transport(tlm::TLM_READ_COMMAND, thread * data.size(), data, {});
    });
    const double gbps = 1e3 * kThreads * data.size() / clock_.to_ps(taken);
    require(gbps <= 1.01 * hardware_.peak_dram_gbps(),
            "{} reads at once got {:.1f} GB/s from a DRAM whose peak is {:.1f}", kThreads, gbps,
            hardware_.peak_dram_gbps());
  }

 private:
  // Gives the time until the last has returned. The model may have processes that never end.
  static sc_time in_threads(int threads, const std::function<void(int)>& work) {
    const auto start = sc_core::sc_time_stamp().value();
    int running = threads;
    for (int thread = 0; thread < threads; ++thread) {
      sc_core::sc_spawn([&, thread] {
        work(thread);
        if (--running == 0) sc_core::sc_pause();
      });
    }
    sc_core::sc_start();
    require(running == 0, "b_transport never returned");
    return sc_time::from_value(sc_core::sc_time_stamp().value() - start);
  }

  tlm::tlm_response_status transport(tlm::tlm_command command, Address address, Data& data,
                                     sc_time delay) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(data.size());
    payload.set_streaming_width(data.size());
    socket_->b_transport(payload, delay);
    sc_core::wait(delay);
    return payload.get_response_status();
  }

  tlm::tlm_response_status access(tlm::tlm_command command, Address address, Data& data) {
    tlm::tlm_response_status status = tlm::TLM_INCOMPLETE_RESPONSE;
    in_threads(1, [&](int /*thread*/) { status = transport(command, address, data, {}); });
    return status;
  }

  Hardware hardware_;
  Clock clock_{kClockMhz};
  Probe probe_;
  tlm_utils::simple_initiator_socket<SocketBench> socket_{"socket"};
  std::unique_ptr<Sram> sram_;
  std::unique_ptr<Dram> dram_;
  std::unique_ptr<Interconnect> interconnect_;
};

}  // namespace

void check_socket(const Subject& subject) {
  const Role role = subject.role;
  if (role != Role::kSram && role != Role::kDram && role != Role::kInterconnect) return;
  run_in_own_process([&] {
    SocketBench bench("bench", subject);
    if (role == Role::kSram) return bench.check_claim();
    bench.check_accesses();
    bench.check_annotated_delay();
    bench.check_sharing();
  });
}

}  // namespace vp_npu::contract
