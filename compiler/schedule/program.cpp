#include "compiler/schedule/program.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace vp_npu {
namespace {

struct TermLister {
  std::vector<Term> terms;
  std::uint8_t field = 0;

  void operator()(const char* /*name*/, const Expr& value,
                  FieldKind /*kind*/ = FieldKind::kNumber) {
    for (const auto& [reg, factor] : value.factors()) terms.push_back({field, reg, factor});
    ++field;
  }
  template <class Group>
  void group(const char* /*name*/, Group& members) {
    members.fields(*this);
  }
};

template <class Fields>
std::vector<Term> terms_of(Fields&& fields) {
  TermLister lister;
  fields.fields(lister);
  return std::move(lister.terms);
}

}  // namespace

void Program::scope(const std::function<void()>& body) {
  const std::uint8_t outside = registers_;
  body();
  registers_ = outside;
}

void Program::loop(const Expr& count, const Body& body, LoopMark mark, const Expr& first) {
  scope([&] {
    if (count.is_constant() && count.constant() <= 0) return;
    if (mark == LoopMark::kNone && count.is_constant() && count.constant() == 1) return body(first);
    const std::uint8_t index = new_register();
    end_block();
    append(Opcode::kLoopBegin,
           terms_of(LoopOf<Expr>{count, index, first, 1, static_cast<std::int64_t>(mark)}));
    body(Expr::of_register(index));
    end_block();
    append(Opcode::kLoopEnd);
  });
}

void Program::tiles(const Expr& total, std::int64_t tile,
                    const std::function<void(const Span&)>& body) {
  const bool all_whole = tile == 1 || (total.is_constant() && total.constant() % tile == 0);
  scope([&] {
    loop(divide_up(total, tile), [&](const Expr& index) {
      const Expr first = index * tile;
      body({first, all_whole ? Expr(tile) : min(tile, total - first)});
    });
  });
}

Expr Program::min(const Expr& a, const Expr& b) {
  if (a.is_constant() && b.is_constant()) return std::min(a.constant(), b.constant());
  return scalar(Opcode::kScalarMin, a, b);
}

Expr Program::max(const Expr& a, const Expr& b) {
  if (a.is_constant() && b.is_constant()) return std::max(a.constant(), b.constant());
  return scalar(Opcode::kScalarMax, a, b);
}

Expr Program::less(const Expr& a, const Expr& b) {
  if (a.is_constant() && b.is_constant()) return a.constant() < b.constant() ? 1 : 0;
  return scalar(Opcode::kScalarLess, a, b);
}

Expr Program::divide(const Expr& value, std::int64_t divisor) {
  if (divisor == 1) return value;
  return value.is_constant() ? Expr(value.constant() / divisor)
                             : scalar(Opcode::kScalarDiv, value, divisor);
}

Expr Program::remainder(const Expr& value, std::int64_t divisor) {
  return value.is_constant() ? Expr(value.constant() % divisor)
                             : scalar(Opcode::kScalarRem, value, divisor);
}

Expr Program::load(const Expr& address, std::int64_t bytes) {
  return scalar(Opcode::kScalarLoad, address, 0, bytes);
}

Expr Program::load_on_chip_base(const Expr& address) {
  Expr base = load(address, sizeof(std::uint32_t));
  is_on_chip_base_[base.factors().begin()->first] = true;
  return base;
}

Expr Program::counter(std::int64_t start) {
  return scalar(Opcode::kScalarAdd, start, 0);
}

void Program::assign(const Expr& counter, const Expr& value) {
  append(Opcode::kScalarAdd, terms_of(ScalarOf<Expr>{counter.factors().begin()->first, value}));
}

void Program::limit(const Expr& counter, const Expr& highest) {
  append(Opcode::kScalarMin,
         terms_of(ScalarOf<Expr>{counter.factors().begin()->first, counter, highest}));
}

void Program::count_round(const Expr& counter, std::int64_t period) {
  append(Opcode::kScalarRem,
         terms_of(ScalarOf<Expr>{counter.factors().begin()->first, counter + 1, period}));
}

void Program::store(const Expr& address, const Expr& value, std::int64_t bytes) {
  end_block();  // a signal that follows must follow the store too
  append(Opcode::kScalarStore, terms_of(ScalarOf<Expr>{0, address, value, bytes}));
}

void Program::write_token(const Expr& token) {
  append(Opcode::kWriteToken, terms_of(ScalarOf<Expr>{0, token}));
}

void Program::call(std::int64_t service) {
  end_block();
  append(Opcode::kCall, terms_of(ScalarOf<Expr>{0, service}));
}

void Program::set_operating_point(std::int64_t point, std::int64_t dma_mb_per_s) {
  end_block();
  append(Opcode::kSetOperatingPoint, terms_of(ScalarOf<Expr>{0, point, dma_mb_per_s}));
}

void Program::wait_for_all() {
  end_block();
  append(Opcode::kWait);
}

void Program::break_if(const Expr& condition) {
  end_block();
  append(Opcode::kBreak, terms_of(ScalarOf<Expr>{0, condition}));
}

void Program::transfer(Opcode opcode, QueueId queue, TransferOf<Expr> fields) {
  if (opcode == Opcode::kLoad || opcode == Opcode::kStore) {
    for (const auto& term : (opcode == Opcode::kLoad ? fields.from : fields.to).address.factors()) {
      if (is_on_chip_base_[term.first]) opcode = Opcode::kCopy;
    }
  }
  for (const Handshake& pair : handshakes_) {
    if (pair.dma != queue) continue;
    signal(pair.other, {pair.before, 1});
    wait(queue, {pair.before, 1});
  }
  append_command(opcode, queue, terms_of(fields));
  for (const Handshake& pair : handshakes_) {
    if (pair.dma != queue) continue;
    signal(queue, {pair.after, 1});
    wait(pair.other, {pair.after, 1});
  }
}

void Program::isolate_transfers(std::int64_t dma_engines) {
  for (std::int64_t engine = 0; engine < dma_engines; ++engine) {
    const auto dma = static_cast<QueueId>(kFirstDmaQueue + engine);
    for (const QueueId other : {kMacQueue, kVectorQueue})
      handshakes_.push_back({dma, other, new_semaphore(other, dma), new_semaphore(dma, other)});
  }
}

void Program::matmul(MatmulOf<Expr> fields) {
  append_command(Opcode::kMatmul, kMacQueue, terms_of(fields));
}

void Program::vector(Opcode opcode, VectorOf<Expr> fields) {
  append_command(opcode, kVectorQueue, terms_of(fields));
}

std::uint16_t Program::new_semaphore(QueueId from, QueueId to) {
  Pool& pool = pools_[{from, to}];
  if (pool.used == pool.ids.size()) {
    if (next_semaphore_ == semaphores_end_)
      throw std::logic_error("the schedule needs too many semaphores");
    pool.ids.push_back(static_cast<std::uint16_t>(next_semaphore_++));
  }
  return pool.ids[pool.used++];
}

void Program::reuse_semaphores() {
  for (auto& [queues, pool] : pools_) pool.used = 0;
}

void Program::wait(QueueId queue, SemaphoreUse use) {
  queues_[queue].waits.push_back(use);
}

void Program::signal(QueueId queue, SemaphoreUse use) {
  const Queue& state = queues_[queue];
  if (!state.last || !state.waits.empty()) append_command(Opcode::kSync, queue);
  instructions_[*state.last].signals.push_back(use);
}

std::vector<Instruction> Program::finish() && {
  end_block();
  append(Opcode::kEnd);
  return std::move(instructions_);
}

Expr Program::scalar(Opcode opcode, const Expr& a, const Expr& b, std::int64_t bytes) {
  const std::uint8_t result = new_register();
  append(opcode, terms_of(ScalarOf<Expr>{result, a, b, bytes}));
  return Expr::of_register(result);
}

std::uint8_t Program::new_register() {
  if (registers_ == kRegisters) throw std::logic_error("the schedule needs too many registers");
  is_on_chip_base_[registers_] = false;
  return registers_++;
}

void Program::append(Opcode opcode, std::vector<Term> terms) {
  instructions_.push_back({opcode, 0, operator_id_, {}, {}, std::move(terms)});
}

void Program::append_command(Opcode opcode, QueueId queue, std::vector<Term> terms) {
  queues_[queue].last = instructions_.size();
  instructions_.push_back(
      {opcode, queue, operator_id_, std::exchange(queues_[queue].waits, {}), {}, std::move(terms)});
}

// A wait or a signal must run as often as the place where it was asked for.
void Program::end_block() {
  for (QueueId queue = 0; queue < kMaxQueues; ++queue) {
    if (!queues_[queue].waits.empty()) append_command(Opcode::kSync, queue);
    queues_[queue].last.reset();
  }
}

}  // namespace vp_npu
