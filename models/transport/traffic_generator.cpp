#include "models/transport/traffic_generator.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <stdexcept>

#include "models/common/clock.hpp"
#include "models/common/tile.hpp"

namespace vp_npu {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

TrafficGenerator::TrafficGenerator(const sc_core::sc_module_name& name,
                                   const TrafficPattern& pattern, const Hardware& hardware,
                                   const Clock& clock, Probe& probe)
    : sc_module(name),
      pattern_(pattern),
      clock_(clock),
      read_bytes_(probe.counter("traffic.read_bytes")),
      write_bytes_(probe.counter("traffic.write_bytes")),
      port_("port", hardware, clock, port_probe_, tiles_, memory) {
  if (!(pattern.gbps > 0 && pattern.write_share >= 0 && pattern.write_share <= 1) ||
      pattern.transfer_bytes < 1 || pattern.range_bytes < pattern.transfer_bytes) {
    throw std::invalid_argument(
        "a traffic pattern needs a rate above 0, a share of writes from 0 to 1, and a range that "
        "holds a transfer of at least one byte");
  }
  sc_core::sc_spawn([this] { run(); }, "run");
}

void TrafficGenerator::resume() {
  running_ = true;
  resumed_.notify(sc_core::SC_ZERO_TIME);
}

void TrafficGenerator::run() {
  constexpr double kLongestPeriodPs = 1e17;  // a day; time itself ends after some months
  const sc_time period = clock_.picoseconds(std::min(
      static_cast<double>(pattern_.transfer_bytes) / pattern_.gbps * 1e3, kLongestPeriodPs));
  const std::int64_t places = pattern_.range_bytes / pattern_.transfer_bytes;
  sc_time due;
  double writes_owed = 0;
  for (std::int64_t place = 0;; place = (place + 1) % places, due += period) {
    // Even when late it lets time move, so that what its last transfer left pending is over.
    wait(std::max(due, sc_time_stamp() + sc_core::sc_get_time_resolution()) - sc_time_stamp());
    if (!sc_core::sc_pending_activity()) stop();
    while (!running_) {
      wait(resumed_);
      due = sc_time_stamp();
    }
    writes_owed += pattern_.write_share;
    const bool writes = writes_owed >= 1;
    if (writes) --writes_owed;
    send(writes ? Direction::kWrite : Direction::kRead,
         pattern_.base + place * pattern_.transfer_bytes);
    (writes ? write_bytes_ : read_bytes_) += pattern_.transfer_bytes;
  }
}

void TrafficGenerator::send(Direction direction, Address address) {
  TileExtension tile;
  tile.direction = direction;
  tile.shape = {pattern_.transfer_bytes};
  tlm::tlm_generic_payload payload;
  payload.set_address(address);
  payload.set_extension(&tile);
  sc_time delay;
  tiles_->b_transport(payload, delay);
  payload.clear_extension(&tile);
  if (!payload.is_response_ok() || !tile.acknowledged) {
    const bool understood =
        tile.acknowledged || payload.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE;
    const std::string message =
        fmt::format("{}: the transfer at {:#x} failed with {}", name(), address,
                    understood ? payload.get_response_string()
                               : "a memory that takes no tiles; set \"transport\" to lt or at");
    SC_REPORT_ERROR("vp_npu/traffic", message.c_str());
  }
  wait(delay);
}

}  // namespace vp_npu
