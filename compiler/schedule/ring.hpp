// Ordering between engines, out of semaphores.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/schedule/program.hpp"

namespace vp_npu {

using Queues = std::vector<QueueId>;

// A semaphore from each of some queues to each of some others. A queue needs none to itself.
class QueueLink {
 public:
  QueueLink(Program& program, const Queues& from, const Queues& to);

  void signal(std::int64_t count = 1) const;
  void wait(std::int64_t count = 1) const;

 private:
  struct Pair {
    QueueId from;
    QueueId to;
    std::uint16_t semaphore;
  };

  Program& program_;
  std::vector<Pair> pairs_;
};

// What `to` is given next starts after all that `from` has been given.
void order(Program& program, const Queues& from, const Queues& to);

// Buffer slots that go round some stages, such as load, compute and store. A stage has a slot only
// after the stage before, and the first only after the last has finished with its previous tile.
class Ring {
 public:
  Ring(Program& program, const std::vector<Queues>& stages, std::int64_t slots);

  // Gives the next slot to the first stage. Its index holds until the next call.
  Expr acquire();
  // Gives the slot from one stage to the next; the last stage releases it.
  void pass_on();
  // The next slot is the first. Every slot must be free by the time that it is taken.
  void restart();
  // Takes all slots back, which balances the semaphores.
  void close();

 private:
  Program& program_;
  std::int64_t slots_;
  std::vector<QueueLink> links_;  // from each stage
  std::size_t stage_ = 0;
  Expr slot_;
};

}  // namespace vp_npu
