#include <algorithm>
#include <cmath>

#include "compiler/memory/weight_cache.hpp"
#include "compiler/tiling/expert_load.hpp"
#include "compiler/tiling/projection_tiles.hpp"
#include "compiler/tiling/sharing.hpp"

namespace vp_npu {
namespace {

// With two slots, loads and products that take equally long have no slack to absorb a refresh or a
// busy bank. This is about what each tile then loses.
constexpr double kHiccupNs = 200;

class ProjectionCost {
 public:
  ProjectionCost(const Projection& op, const Tiling& tiling, const TilingContext& context,
                 Pass pass)
      : op_(op),
        tiling_(tiling),
        context_(context),
        layout_(context.weights.constants[op.weights].layout),
        format_(context.graph.constants[op.weights].format),
        tally_(context.costs, context.mac_cols),
        shares_(context.cores / tiling.token_ways),
        row_tiles_(ceil_div(pass.tokens, tiling.rows * tiling.token_ways)),
        // A short last tile takes as long as its longest part.
        rows_(ceil_div(pass.tokens / (tiling.rows * tiling.token_ways) * tiling.rows +
                           std::min(tiling.rows, pass.tokens % (tiling.rows * tiling.token_ways)),
                       row_tiles_)),
        token_cores_(static_cast<double>(pass.tokens) / (rows_ * row_tiles_)),
        loader_(input_loader(context.dma, tiling)) {}

  Cost total() {
    const double filling_ns = fill_weight_cache();
    const double keeping_ns = tiling_.keeps_input ? keep_input() : 0;
    for (const Segment& segment : op_.segments) {
      const std::int64_t own = columns_of(segment, context_.mac_cols, shares_, 0).count;
      const double col_cores = static_cast<double>(segment.out.cols) / own;
      for_each_size(own, tiling_.cols, [&](auto cols, auto widths) {
        const Times tiles{static_cast<double>(widths * row_tiles_), col_cores};
        multiply(segment, cols, tiles);
        finish(segment, cols, {tiles.count, col_cores * token_cores_});
        tiles_ += tiles.count;
      });
    }

    const bool one_loader = loader_ < kFirstDmaQueue + context_.dma.stream_lanes();
    const double loading_ns = std::max(
        feeding_dram_ns_, one_loader ? weights_ns_ + input_ns_ : std::max(weights_ns_, input_ns_));
    // The array idles through whatever has no second buffer. So does the stream, once it has filled
    // its slots and until the array frees one.
    const bool finish_stalls = tiling_.slots == 1 || context_.dma.stores_block_loads();
    const double stalls_ns = filling_ns + keeping_ns + (finish_stalls ? finish_ns_ : 0);
    const double stalls = finish_stalls ? tiles_ : row_tiles_;
    const double idle_ns = stalls_ns + kStreamSlots * (mac_ns_ - weights_ns_) / products_ * stalls;
    const double computing_ns = stalls_ns + mac_ns_;
    const double feeding_ns = loading_ns + (stalls_ns == 0 ? 0 : std::max(0.0, idle_ns));
    const double balance = std::min(mac_ns_, loading_ns) / std::max(mac_ns_, loading_ns);
    const double hiccup_ns = std::min(kHiccupNs, mac_ns_ / products_ / 4);
    const double serial_ns =
        std::max(computing_ns, feeding_ns) + products_ * hiccup_ns * std::pow(balance, 4);
    // The next operator's first weights load during this one's last product and results.
    const double first_input_ns = input_ns_ == 0 ? 0 : input_ns_ / inputs_;
    const double tail_ns = (mac_ns_ < loading_ns ? mac_ns_ / products_ : 0) +
                           (finish_stalls ? 0 : finish_ns_ / tiles_);
    return tally_.cost(serial_ns, std::max(first_input_ns, chain_ns()) + tail_ns);
  }

 private:
  // A chain prefetches nothing, and its last core has each tile only after all the others.
  double chain_ns() const {
    if (tiling_.token_ways == 1) return 0;
    Tally hops(context_.costs, context_.mac_cols);
    return weights_ns_ / products_ +
           hops.copy(kFirstDmaQueue, {ceil_div(tiling_.stream_bytes, context_.dma.stream_lanes())},
                     static_cast<double>(tiling_.token_ways - 1));
  }

  double fill_weight_cache() {
    if (!tiling_.caches_weights) {
      if (context_.phase.decodes())
        cached_ = pinned_share(context_.graph, context_.weights, context_.phase,
                               context_.weight_cache_bytes);
      return 0;
    }
    const std::int64_t bytes = std::min(layout_.bytes, context_.weight_cache_bytes);
    cached_ = static_cast<double>(bytes) / layout_.bytes;
    return tally_.stream(context_.dma, {ceil_div(bytes, context_.cores)},
                         {1, static_cast<double>(context_.cores)});
  }

  double keep_input() {
    const View& source = op_.norm ? op_.norm->a : op_.in;
    double time_ns = 0;
    if (context_.staged(source)) {
      time_ns += context_.fetch(tally_, loader_, source, rows_, source.cols,
                                {static_cast<double>(row_tiles_), token_cores_ * shares_});
    }
    if (!op_.norm) return time_ns;
    const Rowwise& norm = *op_.norm;
    time_ns += tally_.transfer(loader_, Direction::kRead, {norm.b.bytes(norm.b.cols + norm.c.cols)},
                               {1, static_cast<double>(context_.cores)});
    Vector command = command_of(norm, rows_, source.cols);
    command.out = norm.out.format.operand();
    command.a = source.format.operand();
    command.b = norm.b.format.operand();
    command.c = norm.c.format.operand();
    return time_ns + tally_.vector(norm.opcode, command, row_tiles_);
  }

  void multiply(const Segment& segment, std::int64_t cols, Times tiles) {
    const auto parts = static_cast<std::int64_t>(segment.first_rows.size());
    const std::int64_t together = tiling_.pairs_parts ? parts : 1;
    const double dram_before_ns = tally_.dram_ns();
    Matmul matmul{
        rows_, 0, 0, typed(DataType::kFp32), op_.in.format.operand(), typed(format_.stored)};
    matmul.b_transposed = 1;
    matmul.unpack_type = static_cast<std::int64_t>(format_.unpacked);
    for (const Panels& panels : layout_.panels) {
      for_each_size(panels.count, tiling_.depth, [&](auto depth, auto depths) {
        matmul.k = depth * panels.cols;
        matmul.accumulate = matmul.k < op_.in.cols ? 1 : 0;
        const double inputs = tiles.count * depths;
        if (!tiling_.keeps_input && context_.staged(op_.in)) {
          inputs_ += inputs;
          input_ns_ += context_.fetch(tally_, loader_, op_.in, rows_, matmul.k,
                                      {inputs, tiles.cores * token_cores_});
        }
        for_each_size(cols, tiling_.stream_cols, [&](auto width, auto widths) {
          const double count = inputs * widths * parts;
          products_ += count / together;
          weights_ns_ +=
              tally_.stream(context_.dma, {width * panels.row_bytes, depth, panels.pitch},
                            {count, tiles.cores}, cached_);
          matmul.n = width * together;
          mac_ns_ += tally_.matmul(matmul, count / together);
        });
      });
    }
    feeding_dram_ns_ += tally_.dram_ns() - dram_before_ns;
  }

  void finish(const Segment& segment, std::int64_t cols, Times tiles) {
    const std::int64_t per_tile = ceil_div(rows_, tiling_.strip_rows);
    const std::int64_t rows = ceil_div(rows_, per_tile);
    const Times strips{tiles.count * rows_ / rows, tiles.cores};
    const Operand sums = typed(DataType::kFp32);
    for (const Step& step : segment.steps) {
      const View& b = step.op.b;
      if (context_.staged(b)) {
        finish_ns_ += context_.fetch(tally_, context_.dma.store(), b, rows, std::min(cols, b.cols),
                                     b.is_one_row() ? tiles : strips);
      }
      Vector command = command_of(step.op, rows, cols);
      command.out = &step == &segment.steps.back() ? segment.out.format.operand() : sums;
      command.a = sums;
      command.b = step.reads_second_part ? sums : b.format.operand();
      finish_ns_ += tally_.vector(step.op.opcode, command, strips.count);
    }
    finish_ns_ += context_.deliver(tally_, segment.out, rows, cols, strips);
  }

  const Projection& op_;
  const Tiling& tiling_;
  const TilingContext& context_;
  const MatrixLayout& layout_;
  const WeightFormat& format_;
  Tally tally_;
  std::int64_t shares_;
  std::int64_t row_tiles_;
  std::int64_t rows_;   // of the average tile
  double token_cores_;  // the cores that have tokens, on average
  QueueId loader_;
  double cached_ = 0;  // the share of the weights that the weight cache holds
  double tiles_ = 0, inputs_ = 0, products_ = 0;
  double weights_ns_ = 0, input_ns_ = 0, feeding_dram_ns_ = 0, mac_ns_ = 0, finish_ns_ = 0;
};

}  // namespace

Cost cost_of(const Projection& op, const Tiling& tiling, const TilingContext& context, Pass pass) {
  if (!op.groups.exists()) return ProjectionCost(op, tiling, context, pass).total();
  // Three equally likely loads with the variance of the true ones.
  const ExpertLoad load(op, context.graph, pass.tokens);
  Cost total;
  for (const double deviations : {-std::sqrt(1.5), 0.0, std::sqrt(1.5)}) {
    total.add(ProjectionCost(op, tiling, context, {load.rows(deviations), pass.position}).total(),
              load.busy_experts() / 3);
  }
  const double launches_ns =
      (load.busy_experts() - 1) * context.costs.operator_cycles * context.costs.cycle_ns;
  total.time_ns -= launches_ns;
  total.least_ns -= launches_ns;
  return total;
}

}  // namespace vp_npu
