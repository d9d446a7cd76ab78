// Writes one core's instructions: loops, scalar arithmetic, commands and their semaphores.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "compiler/schedule/expr.hpp"

namespace vp_npu {

class Program {
 public:
  using Body = std::function<void(const Expr& index)>;

  Program(std::int64_t first_semaphore, std::int64_t semaphores)
      : next_semaphore_(first_semaphore), semaphores_end_(first_semaphore + semaphores) {}

  // Registers that `body` takes are free again after it.
  void scope(const std::function<void()>& body);
  void loop(const Expr& count, const Body& body, LoopMark mark = LoopMark::kNone,
            const Expr& first = 0);
  // A loop over `total` in pieces of `tile`; the last may be short.
  void tiles(const Expr& total, std::int64_t tile, const std::function<void(const Span&)>& body);

  // These fold constants, and otherwise take a register.
  Expr min(const Expr& a, const Expr& b);
  Expr max(const Expr& a, const Expr& b);
  Expr clamp(const Expr& value, std::int64_t highest) { return max(0, min(value, highest)); }
  Expr less(const Expr& a, const Expr& b);
  Expr multiply(const Expr& a, const Expr& b) { return scalar(Opcode::kScalarMul, a, b); }
  Expr divide(const Expr& value, std::int64_t divisor);
  Expr divide_up(const Expr& value, std::int64_t divisor) {
    return divide(value + (divisor - 1), divisor);
  }
  Expr remainder(const Expr& value, std::int64_t divisor);
  Expr load(const Expr& address, std::int64_t bytes);
  // A 32-bit value to build on-chip addresses from: a LOAD or STORE at one becomes a COPY.
  Expr load_on_chip_base(const Expr& address);
  // The next register, with the value that the launch gave it.
  Expr keep_register() { return Expr::of_register(new_register()); }

  // A register that `assign` and `limit` change, or that `count_round` moves on by one, modulo
  // `period`.
  Expr counter(std::int64_t start);
  void assign(const Expr& counter, const Expr& value);
  void limit(const Expr& counter, const Expr& highest);
  void count_round(const Expr& counter, std::int64_t period);

  void store(const Expr& address, const Expr& value, std::int64_t bytes);
  void write_token(const Expr& token);
  void call(std::int64_t service);
  void set_operating_point(std::int64_t point, std::int64_t dma_mb_per_s);
  void wait_for_all();
  void break_if(const Expr& condition);

  void transfer(Opcode opcode, QueueId queue, TransferOf<Expr> fields);
  // From now on no transfer runs while the array or the vector unit does. Keep its semaphores.
  void isolate_transfers(std::int64_t dma_engines);
  void matmul(MatmulOf<Expr> fields);
  void vector(Opcode opcode, VectorOf<Expr> fields);

  // `wait` holds up the queue's next command, and `signal` follows its last. A wait must come after
  // its signal in the program, or a full queue could stop the sequencer before it issues the
  // signal.
  void wait(QueueId queue, SemaphoreUse use);
  void signal(QueueId queue, SemaphoreUse use);

  // A balanced semaphore may serve the same two queues again, as each of them keeps its order.
  std::uint16_t new_semaphore(QueueId from, QueueId to);
  void keep_semaphores() { pools_.clear(); }  // those given so far are never given again
  void reuse_semaphores();

  void set_operator(std::uint16_t id) { operator_id_ = id; }

  std::vector<Instruction> finish() &&;

 private:
  Expr scalar(Opcode opcode, const Expr& a, const Expr& b, std::int64_t bytes = 0);
  std::uint8_t new_register();
  void append(Opcode opcode, std::vector<Term> terms = {});
  void append_command(Opcode opcode, QueueId queue, std::vector<Term> terms = {});
  void end_block();

  struct Queue {
    std::vector<SemaphoreUse> waits;  // for its next command
    std::optional<std::size_t> last;  // its last command, if no jump lies in between
  };

  struct Pool {
    std::vector<std::uint16_t> ids;
    std::size_t used = 0;
  };

  // Between a DMA engine and an engine that computes.
  struct Handshake {
    QueueId dma, other;
    std::uint16_t before, after;
  };

  std::vector<Handshake> handshakes_;
  std::vector<Instruction> instructions_;
  std::array<Queue, kMaxQueues> queues_;
  std::uint16_t operator_id_ = 0;
  std::map<std::pair<QueueId, QueueId>, Pool> pools_;
  std::int64_t next_semaphore_;
  std::int64_t semaphores_end_;
  std::uint8_t registers_ = kParameterRegister + 1;
  std::array<bool, kRegisters> is_on_chip_base_{};
};

}  // namespace vp_npu
