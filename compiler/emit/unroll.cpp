#include "compiler/emit/unroll.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "firmware/driver.h"
#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"
#include "models/arch/isa/control_state.hpp"

namespace vp_npu {
namespace {

constexpr std::int64_t kWord = 4;
constexpr std::int64_t kActivations = 1 << 30;  // clear of the parameter block, which is at 0

// What something waits for: a tile on each queue, and the time when the last of them ends.
struct Frontier {
  std::array<std::int64_t, kMaxQueues> tiles_before{};  // the tile's id + 1; 0 for none
  double time_ns = 0;

  void merge(const Frontier& other) {
    for (QueueId queue = 0; queue < kMaxQueues; ++queue) {
      tiles_before[queue] = std::max(tiles_before[queue], other.tiles_before[queue]);
    }
    time_ns = std::max(time_ns, other.time_ns);
  }
};

double latency_ns(const Command& command, const CostModel& costs, std::int64_t mac_cols) {
  Tally tally(costs, mac_cols);
  const Opcode opcode = command.opcode();
  if (opcode == Opcode::kMatmul) return tally.matmul(command.as<Matmul>(), 1);
  if (info_of(opcode).unit == Unit::kVector) return tally.vector(opcode, command.as<Vector>(), 1);
  const auto transfer = command.as<Transfer>();
  const bool stores = opcode == Opcode::kStore;
  const Shape shape = region_of(transfer, stores ? transfer.to : transfer.from).shape;
  if (shape.empty()) return 0;
  if (opcode == Opcode::kCopy) return tally.copy(kFirstDmaQueue, shape, 1);
  return tally.transfer(kFirstDmaQueue, stores ? Direction::kWrite : Direction::kRead, shape, {1});
}

// Calls `visit` for each engine command of a launch with this request.
void walk(const Stream& stream, const vp_npu_request& request,
          const std::function<void(const Command&)>& visit) {
  std::array<std::uint8_t, VP_NPU_PARAM_BYTES> parameters{};
  vp_npu_encode_request(&request, parameters.data());
  const Stream placed = decode_stream(encode(stream), "the compiler's stream");
  const Section& code = placed.entries.front().sections.front();
  ControlState state(/*parameter_block=*/0);
  std::map<std::int64_t, std::int64_t> stored;  // words, by address
  Command command;
  for (std::size_t index = 0; code.instructions[index].opcode != Opcode::kEnd;) {
    const Instruction& instruction = code.instructions[index];
    const OpcodeInfo& info = info_of(instruction.opcode);
    state.issue(instruction, fields_of(info.format).size(), code.offsets[index], command);
    ++index;
    if (info.unit != Unit::kSequencer) {
      visit(command);
    } else if (info.opcode == Opcode::kScalarStore) {
      const auto store = command.as<Scalar>();
      for (std::int64_t byte = 0; byte < store.bytes; byte += kWord)
        stored[store.a + byte] = static_cast<std::uint32_t>(store.b >> 8 * byte);
    } else if (info.opcode == Opcode::kScalarLoad && command.as<Scalar>().a >= kActivations) {
      const auto load = command.as<Scalar>();
      state.set_register(load.result,
                         stored[load.a] + (load.bytes > kWord ? stored[load.a + kWord] << 32 : 0));
    } else if (info.opcode == Opcode::kScalarLoad) {
      const auto load = command.as<Scalar>();
      // The one record stands for those of a whole batch.
      const std::int64_t records =
          std::max<std::int64_t>(0, load.a - VP_NPU_PARAM_SEQUENCE) / VP_NPU_SEQUENCE_BYTES;
      state.set_register(load.result,
                         vp_npu_read32(&parameters.at(load.a - records * VP_NPU_SEQUENCE_BYTES)));
    } else if (info.opcode != Opcode::kWait && info.opcode != Opcode::kWriteToken &&
               info.opcode != Opcode::kCall && info.opcode != Opcode::kSetOperatingPoint) {
      const std::int64_t next = state.execute(command, code.offsets[index]);
      index =
          std::lower_bound(code.offsets.begin(), code.offsets.end(), next) - code.offsets.begin();
    }
  }
}

}  // namespace

void unroll_layer(const Stream& stream, const Phase& phase, std::int64_t layer,
                  const CostModel& costs, std::int64_t mac_cols,
                  const std::function<void(const UnrolledTile&)>& visit) {
  vp_npu_request request{};
  request.activations = kActivations;
  request.routing_seed = 1;
  request.first_layer = layer;
  request.layers = request.steps = 1;
  request.position = phase.first_position;
  request.prompt_tokens = std::min(phase.tokens, phase.pass_tokens);

  std::array<Frontier, kMaxQueues> queues;
  std::map<std::uint16_t, std::deque<Frontier>> signals;
  std::int64_t tiles = 0;
  walk(stream, request, [&](const Command& command) {
    const Instruction& instruction = *command.instruction;
    Frontier& frontier = queues[instruction.queue];
    for (const SemaphoreUse& use : instruction.waits) {
      std::deque<Frontier>& given = signals[use.id];
      if (given.empty()) continue;  // another core signals it
      frontier.merge(given.at(use.count - 1));
      given.erase(given.begin(), given.begin() + use.count);
    }
    if (instruction.opcode != Opcode::kSync && command.scope.layer == layer) {
      UnrolledTile tile{
          tiles++, command, {}, frontier.time_ns, latency_ns(command, costs, mac_cols)};
      for (const std::int64_t before : frontier.tiles_before) {
        if (before != 0) tile.dependencies.push_back(before - 1);
      }
      visit(tile);
      frontier = {{}, tile.start_ns + tile.latency_ns};
      frontier.tiles_before[instruction.queue] = tiles;
    }
    for (const SemaphoreUse& use : instruction.signals)
      signals[use.id].insert(signals[use.id].end(), use.count, frontier);
  });
}

}  // namespace vp_npu
