#include "models/dram/request_queue.hpp"

#include <utility>

#include "models/common/clock.hpp"

namespace vp_npu {

RequestQueue::RequestQueue(tlm::tlm_bw_transport_if<>& initiator, const Clock& clock,
                           std::size_t depth, double intake_gbps, Serve serve)
    : clock_(clock),
      depth_(depth),
      intake_ps_per_byte_(1e3 / intake_gbps),
      serve_(std::move(serve)),
      responder_(
          initiator,
          [this](tlm::tlm_generic_payload& payload) {
            waiting_ = &payload;
            admit();
          },
          [this] { admit(); }) {
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.set_sensitivity(&may_admit_);
  options.dont_initialize();
  sc_core::sc_spawn([this] { admit(); }, sc_core::sc_gen_unique_name("admit"), &options);
}

void RequestQueue::admit() {
  if (waiting_ == nullptr || workers_.size() - idle_.size() + responder_.responses() >= depth_)
    return;
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  if (now < intake_free_) return may_admit_.notify(intake_free_ - now);
  tlm::tlm_generic_payload& payload = *std::exchange(waiting_, nullptr);
  intake_free_ = now + clock_.picoseconds(payload.get_data_length() * intake_ps_per_byte_);
  responder_.accept(payload);

  if (idle_.empty()) {
    Worker& hired = workers_.emplace_back();
    idle_.push_back(&hired);
    sc_core::sc_spawn([this, &hired] { work(hired); });
  }
  idle_.back()->payload = &payload;
  idle_.back()->assigned.notify();
  idle_.pop_back();
}

void RequestQueue::work(Worker& worker) {
  for (;;) {
    while (worker.payload == nullptr) sc_core::wait(worker.assigned);
    sc_core::sc_time delay;
    serve_(*worker.payload, delay);
    if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
    responder_.respond(*std::exchange(worker.payload, nullptr));
    idle_.push_back(&worker);
  }
}

}  // namespace vp_npu
