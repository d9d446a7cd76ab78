#include "models/arch/isa/opcodes.hpp"

#include <array>

namespace vp_npu {
namespace {

struct FieldLister {
  std::vector<FieldInfo> found;
  std::string prefix;

  void operator()(const char* name, std::int64_t /*value*/, FieldKind kind = FieldKind::kNumber) {
    found.push_back({prefix + name, kind});
  }
  template <class Group>
  void group(const char* name, Group& members) {
    prefix = std::string(name) + ".";
    members.fields(*this);
    prefix.clear();
  }
};

template <class Fields>
std::vector<FieldInfo> list_fields() {
  FieldLister lister;
  Fields{}.fields(lister);
  return lister.found;
}

}  // namespace

const std::vector<OpcodeInfo>& opcode_table() {
  using O = Opcode;
  constexpr Unit kSeq = Unit::kSequencer;
  // clang-format off
  static const std::vector<OpcodeInfo> table{
    {O::kEnd, "END", kSeq, Format::kNone, "waits for the core's queues to empty, then ends its section"},
    {O::kWait, "WAIT", kSeq, Format::kNone, "waits for the core's queues to empty; then gives its signals, and then takes its waits"},
    {O::kWriteToken, "WRITE_TOKEN", kSeq, Format::kScalar, "puts `a` into the token FIFO and raises TOKEN_READY; waits while the FIFO is full"},
    {O::kLoopBegin, "LOOP_BEGIN", kSeq, Format::kLoop, "runs its body `count` times (0 or less skips it), with `index` going from `first` by `step`"},
    {O::kLoopEnd, "LOOP_END", kSeq, Format::kNone, "ends the innermost loop's body"},
    {O::kBreak, "BREAK", kSeq, Format::kScalar, "leaves the innermost loop if `a` is not 0"},
    {O::kCall, "CALL", kSeq, Format::kScalar, "asks the host for the service `a`, and waits for RESUME"},
    {O::kSetOperatingPoint, "SET_OPERATING_POINT", kSeq, Format::kScalar, "waits for the core's queues to empty; then runs the whole NPU at the operating point `a`, with all DMA together limited to `b` MB/s (0: no limit), until the launch ends"},
    {O::kScalarAdd, "S_ADD", kSeq, Format::kScalar, "`result = a + b`"},
    {O::kScalarMul, "S_MUL", kSeq, Format::kScalar, "`result = a * b`"},
    {O::kScalarDiv, "S_DIV", kSeq, Format::kScalar, "`result = a / b`, towards zero; `b` must be positive"},
    {O::kScalarRem, "S_REM", kSeq, Format::kScalar, "`result = a % b`; `b` must be positive"},
    {O::kScalarMin, "S_MIN", kSeq, Format::kScalar, "`result = min(a, b)`"},
    {O::kScalarMax, "S_MAX", kSeq, Format::kScalar, "`result = max(a, b)`"},
    {O::kScalarLess, "S_LESS", kSeq, Format::kScalar, "`result = a < b`"},
    {O::kScalarLoad, "S_LOAD", kSeq, Format::kScalar, "`result` = the unsigned 4 or 8 `bytes` at system address `a`"},
    {O::kScalarStore, "S_STORE", kSeq, Format::kScalar, "writes `b` as 4 or 8 `bytes` at system address `a`"},
    {O::kSync, "SYNC", Unit::kAnyEngine, Format::kNone, "only waits and signals"},
    {O::kLoad, "LOAD", Unit::kDma, Format::kTransfer, "system memory to SRAM"},
    {O::kStore, "STORE", Unit::kDma, Format::kTransfer, "SRAM to system memory"},
    {O::kCopy, "COPY", Unit::kDma, Format::kTransfer, "SRAM to SRAM; the two sides may overlap"},
    {O::kGather, "GATHER", Unit::kDma, Format::kTransfer, "a LOAD whose plane `p` is the source's plane `indices[p]`"},
    {O::kFill, "FILL", Unit::kDma, Format::kTransfer, "repeats the 16 bits of `pattern` along each run of `to`, in SRAM"},
    {O::kMatmul, "MATMUL", Unit::kMac, Format::kMatmul, "`out = a * b`, or `out += a * b` with `accumulate`; sums are fp32"},
    {O::kConvert, "CONVERT", Unit::kVector, Format::kVector, "`out = a`, times `alpha` if that is not 0, plus `beta`"},
    {O::kAdd, "ADD", Unit::kVector, Format::kVector, "`out = a + b`; a pitch of 0 broadcasts a row"},
    {O::kMul, "MUL", Unit::kVector, Format::kVector, "`out = a * b`"},
    {O::kSilu, "SILU", Unit::kVector, Format::kVector, "`out = a / (1 + exp(-a))`, times `b` if there is one"},
    {O::kRmsNorm, "RMS_NORM", Unit::kVector, Format::kVector, "`out = a / sqrt(mean(a * a) + alpha) * b`, by rows, or by each `width` columns if that is not 0"},
    {O::kRotary, "ROTARY", Unit::kVector, Format::kVector, "turns the pairs `(i, i + (width - tail) / 2)` of each `width` columns of `a`, and copies the last `tail`; a row of `b` holds the cosines, then the sines"},
    {O::kSoftmaxStep, "SOFTMAX_STEP", Unit::kVector, Format::kVector, "`out = exp(alpha * a - max)` within `band`, else 0; keeps each row's max and sum in `b`; with `accumulate`, continues them and rescales the `width` columns of `c`; a `beta` that is not 0 soft-caps `alpha * a`"},
    {O::kSoftmaxEnd, "SOFTMAX_END", Unit::kVector, Format::kVector, "`out = a / sum`, with the sums of `b`"},
    {O::kArgmax, "ARGMAX", Unit::kVector, Format::kVector, "`out` (int32) = `first_index` + the first column with the row's largest `a`, and `b` = that value; with `accumulate`, only if it beats `b`"},
    {O::kLayerNorm, "LAYER_NORM", Unit::kVector, Format::kVector, "`out = (a - mean) / sqrt(variance + alpha) * b`, by rows, plus `c` if there is one"},
    {O::kGelu, "GELU", Unit::kVector, Format::kVector, "`out = a * (1 + erf(a / sqrt(2))) / 2`, times `b` if there is one"},
    {O::kGeluTanh, "GELU_TANH", Unit::kVector, Format::kVector, "`out = a * (1 + tanh(sqrt(2 / pi) * (a + 0.044715 * a^3))) / 2`, times `b` if there is one"},
    {O::kSoftCap, "SOFT_CAP", Unit::kVector, Format::kVector, "`out = beta * tanh(a / beta)`, or `a` if `beta` is 0"},
    {O::kTopK, "TOP_K", Unit::kVector, Format::kVector, "`b` = the row's `width` largest `a`, descending, and `out` (int32) = `first_index` + their columns; with `accumulate`, merged with what they hold"},
    {O::kLogSumExp, "LOG_SUM_EXP", Unit::kVector, Format::kVector, "`out` (one column) = `log(sum(exp(alpha * a)))`; with `accumulate`, the sum starts at `exp(out)`"},
    {O::kNucleus, "NUCLEUS", Unit::kVector, Format::kVector, "`out = a` in the first column and while the sum of `exp(alpha * a - L)` over earlier columns is below `beta`, else -inf; L is `b` (one column) if there is one, else the row's LOG_SUM_EXP"},
    {O::kSample, "SAMPLE", Unit::kVector, Format::kVector, "ARGMAX of `alpha * a` plus Gumbel noise from `seed`; if there is a `c` (int32), it gives each column's index"},
    {O::kMask, "MASK", Unit::kVector, Format::kVector, "`out = a` where `b` is not 0, else -inf"},
    {O::kPower, "POWER", Unit::kVector, Format::kVector, "`out = a * a + b * b`"},
    {O::kLog, "LOG", Unit::kVector, Format::kVector, "`out = alpha * log(max(a, beta))`"},
    {O::kClamp, "CLAMP", Unit::kVector, Format::kVector, "`out = max(a, b + beta)`, where `b` has one column"},
  };
  // clang-format on
  return table;
}

const OpcodeInfo* find_opcode(std::uint8_t code) {
  static const auto by_code = [] {
    std::array<const OpcodeInfo*, 256> index{};
    for (const OpcodeInfo& info : opcode_table())
      index[static_cast<std::size_t>(info.opcode)] = &info;
    return index;
  }();
  return by_code[code];
}

const OpcodeInfo& info_of(Opcode opcode) {
  return *find_opcode(static_cast<std::uint8_t>(opcode));
}

const std::vector<FieldInfo>& fields_of(Format format) {
  static const std::array<std::vector<FieldInfo>, 6> by_format{
      std::vector<FieldInfo>{}, list_fields<Scalar>(), list_fields<Loop>(),
      list_fields<Transfer>(),  list_fields<Matmul>(), list_fields<Vector>()};
  return by_format[static_cast<std::size_t>(format)];
}

std::string queue_name(QueueId queue) {
  if (queue == kMacQueue) return "mac";
  if (queue == kVectorQueue) return "vector";
  if (queue == kSequencerQueue) return "sequencer";
  return "dma" + std::to_string(queue - kFirstDmaQueue);
}

std::string engine_name(int core, QueueId queue, int cores) {
  return (cores == 1 ? "" : "core" + std::to_string(core) + ".") + queue_name(queue);
}

}  // namespace vp_npu
