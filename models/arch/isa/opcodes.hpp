// The opcode table. The encoder, decoder, assembler, disassembler and manual all follow from it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "models/arch/isa/formats.hpp"

namespace vp_npu {

// The values are the encoding. 0 stays invalid, so that blank memory faults.
enum class Opcode : std::uint8_t {
  kEnd = 0x01,
  kWait,
  kWriteToken,
  kLoopBegin,
  kLoopEnd,
  kBreak,
  kCall,
  kSetOperatingPoint,
  kScalarAdd = 0x10,
  kScalarMul,
  kScalarDiv,
  kScalarRem,
  kScalarMin,
  kScalarMax,
  kScalarLess,
  kScalarLoad,
  kScalarStore,
  kSync = 0x20,
  kLoad = 0x30,
  kStore,
  kCopy,
  kGather,
  kFill,
  kMatmul = 0x40,
  kConvert = 0x50,
  kAdd,
  kMul,
  kSilu,
  kRmsNorm,
  kRotary,
  kSoftmaxStep,
  kSoftmaxEnd,
  kArgmax,
  kLayerNorm,
  kGelu,
  kGeluTanh,
  kSoftCap,
  kTopK,
  kLogSumExp,
  kNucleus,
  kSample,
  kMask,
  kPower,
  kLog,
  kClamp,
};

// Who executes a command. SYNC may go to any engine.
enum class Unit : std::uint8_t { kSequencer, kAnyEngine, kDma, kMac, kVector };

enum class Format : std::uint8_t { kNone, kScalar, kLoop, kTransfer, kMatmul, kVector };

struct OpcodeInfo {
  Opcode opcode;
  std::string_view name;
  Unit unit;
  Format format;
  std::string_view meaning;
};

struct FieldInfo {
  std::string name;  // such as "a.pitch"
  FieldKind kind;
};

const std::vector<OpcodeInfo>& opcode_table();
const OpcodeInfo* find_opcode(std::uint8_t code);  // null if there is none
const OpcodeInfo& info_of(Opcode opcode);
const std::vector<FieldInfo>& fields_of(Format format);

// A core's queues, one per engine: the MAC array, the vector unit, then the DMA engines.
using QueueId = std::uint8_t;
constexpr QueueId kMacQueue = 0;
constexpr QueueId kVectorQueue = 1;
constexpr QueueId kFirstDmaQueue = 2;
constexpr QueueId kMaxQueues = kFirstDmaQueue + 8;
constexpr QueueId kSequencerQueue = kMaxQueues;  // stands for the sequencer among the engines

constexpr Unit unit_of_queue(QueueId queue) {
  return queue == kMacQueue ? Unit::kMac : queue == kVectorQueue ? Unit::kVector : Unit::kDma;
}

std::string queue_name(QueueId queue);  // "mac", "vector", "dma0", ...

// The queue's name on hardware with one core, and such as "core1.mac" with several.
std::string engine_name(int core, QueueId queue, int cores);

}  // namespace vp_npu
