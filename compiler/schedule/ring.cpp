#include "compiler/schedule/ring.hpp"

namespace vp_npu {

QueueLink::QueueLink(Program& program, const Queues& from, const Queues& to) : program_(program) {
  for (const QueueId signaller : from) {
    for (const QueueId waiter : to) {
      if (signaller != waiter)
        pairs_.push_back({signaller, waiter, program.new_semaphore(signaller, waiter)});
    }
  }
}

void QueueLink::signal(std::int64_t count) const {
  for (const Pair& pair : pairs_)
    program_.signal(pair.from, {pair.semaphore, static_cast<std::uint16_t>(count)});
}

void QueueLink::wait(std::int64_t count) const {
  for (const Pair& pair : pairs_)
    program_.wait(pair.to, {pair.semaphore, static_cast<std::uint16_t>(count)});
}

void order(Program& program, const Queues& from, const Queues& to) {
  const QueueLink link(program, from, to);
  link.signal();
  link.wait();
}

Ring::Ring(Program& program, const std::vector<Queues>& stages, std::int64_t slots)
    : program_(program), slots_(slots) {
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    links_.emplace_back(program, stages[stage], stages[(stage + 1) % stages.size()]);
  }
  if (slots > 1) slot_ = program.counter(slots - 1);
  links_.back().signal(slots);
}

Expr Ring::acquire() {
  if (slots_ > 1) program_.count_round(slot_, slots_);
  links_.back().wait();
  stage_ = 0;
  return slot_;
}

void Ring::pass_on() {
  const QueueLink& link = links_[stage_++];
  link.signal();
  if (stage_ < links_.size()) link.wait();
}

void Ring::restart() {
  if (slots_ > 1) program_.assign(slot_, slots_ - 1);
}

void Ring::close() {
  links_.back().wait(slots_);
}

}  // namespace vp_npu
