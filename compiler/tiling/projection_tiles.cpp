// A tile of sums is `rows` tokens by `cols` channels. For each `depth` panels of its input, the
// weights pass in tiles of `stream_cols` channels.
#include "compiler/tiling/projection_tiles.hpp"

#include <algorithm>

#include "compiler/tiling/expert_load.hpp"
#include "compiler/tiling/sharing.hpp"

namespace vp_npu {
namespace {

// More would fill the queues, and keep the sequencer from issuing the next tile.
constexpr std::int64_t kMostStrips = 6;
constexpr std::int64_t kLeastStripElements = 2048;
constexpr std::int64_t kFewRows = 12;
// How many widths are tried, from the widest that fits down.
constexpr std::int64_t kWidthsOfRereading = 16;
constexpr std::int64_t kOtherWidths = 5;
constexpr double kRoomyDeviations = 2.5;

class ProjectionOffers {
 public:
  ProjectionOffers(const Projection& op, const Offering& to)
      : op_(op),
        to_(to),
        context_(to.context),
        layout_(context_.weights.constants[op.weights].layout),
        panels_(layout_.panels.front()) {
    for (const Segment& segment : op.segments) {
      unit_ = std::lcm(unit_, segment.unit_cols());
      parts_ = std::max<std::int64_t>(parts_, segment.first_rows.size());
      by_sequence_ |= context_.is_by_sequence(segment.out);
      for (const Step& step : segment.steps) by_sequence_ |= context_.is_by_sequence(step.op.b);
    }
  }

  void offer_all() {
    for (const std::int64_t ways : context_.token_ways(to_.pass.tokens)) {
      Tiling tiling;
      tiling.token_ways = ways;
      for (const bool keeps : {false, true}) {
        tiling.keeps_input = keeps;
        tiling.normalises = keeps && op_.norm;
        if (keeps && !op_.norm && !context_.staged(op_.in)) continue;
        for (const std::int64_t depth : tile_sizes(panels_.count)) {
          tiling.depth = depth;
          for (tiling.slots = 1; tiling.slots <= 2; ++tiling.slots) offer_widths(tiling);
        }
      }
    }
  }

 private:
  void offer_widths(Tiling tiling) const {
    const std::int64_t streamable = to_.room.slot_bytes / (tiling.depth * panels_.row_bytes);
    std::int64_t total = 0;
    for (const Segment& segment : op_.segments) {
      total = std::max(
          total,
          columns_of(segment, context_.mac_cols, context_.cores / tiling.token_ways, 0).count);
    }
    if (streamable < (tiling.depth == 1 ? 1 : std::min(total, context_.mac_cols))) return;

    // Only an input that passes again for each tile gains from tiles wider than the weights'.
    const bool rereads = !tiling.keeps_input && context_.staged(op_.in);
    const std::int64_t fold = context_.mac_cols / std::gcd(context_.mac_cols, unit_);
    const std::vector<std::int64_t> widths =
        tile_sizes(ceil_div(total, unit_), fold, rereads ? 4 : 2);
    const std::int64_t quantum = streamable >= context_.mac_cols ? context_.mac_cols : 1;
    std::int64_t left = rereads ? kWidthsOfRereading : kOtherWidths;
    bool fitted = false;
    for (auto units = widths.rbegin(); units != widths.rend() && left > 0; ++units) {
      tiling.cols = *units * unit_;
      if (!rereads && tiling.cols > 2 * streamable && *units > 1) continue;
      // Two parts together still fill a fold.
      tiling.pairs_parts = parts_ == 2 && *units < fold && 2 * tiling.cols <= streamable;
      if (*units * parts_ < fold && fitted) return;
      tiling.stream_cols =
          tiling.pairs_parts
              ? 2 * tiling.cols
              : std::min(tiling.cols, evened(tiling.cols, streamable / quantum * quantum, quantum));
      tiling.stream_bytes = tiling.stream_cols * tiling.depth * panels_.row_bytes;
      const std::int64_t tokens = ceil_div(to_.pass.tokens, tiling.token_ways);
      if (!fit_rows(tiling, tokens, to_.room, [this](Tiling& sized) { size_buffers(sized); }))
        continue;
      // A wide tile of very few rows is never the best, unless nothing narrower is left.
      if (tiling.rows < std::min(tokens, kFewRows) && *units > fold) continue;
      offer(tiling, tokens);
      fitted = true;
      // With all the tokens in a tile, narrower ones only shorten the wait for the last.
      left -= tiling.rows == tokens && rereads ? 2 : 1;
    }
  }

  void offer(Tiling tiling, std::int64_t tokens) const {
    to_.offer(tiling);
    tiling.caches_weights = context_.weight_cache_bytes != 0 && !context_.phase.decodes() &&
                            tiling.rows < tokens && !op_.groups.exists();
    if (tiling.caches_weights) to_.offer(tiling);
  }

  void size_buffers(Tiling& tiling) const {
    tiling.buffers = {};
    tiling[BufferUse::kSums] = {
        tiling.rows, spread_pitch(bytes_of(DataType::kFp32, parts_ * tiling.cols), tiling.rows),
        tiling.slots};
    if (tiling.keeps_input) {
      std::int64_t bytes = op_.in.bytes(op_.in.cols);
      if (op_.norm) {
        bytes = std::max(bytes, op_.norm->a.bytes(op_.in.cols));
        tiling[BufferUse::kSecondInput] = {1, op_.norm->b.bytes(op_.norm->b.cols)};
        tiling[BufferUse::kThirdInput] = {1, op_.norm->c.bytes(op_.norm->c.cols)};
      }
      tiling[BufferUse::kInput] = {tiling.rows, spread_pitch(bytes, tiling.rows)};
    } else if (context_.staged(op_.in)) {
      tiling[BufferUse::kInput] = {tiling.rows, op_.in.bytes(tiling.depth * panels_.cols), 2};
    }

    if (op_.sources.exists()) tiling[BufferUse::kTokenIds] = {tiling.rows, op_.sources.bytes(1)};

    const std::int64_t strip =
        std::max(ceil_div(tiling.rows, kMostStrips), kLeastStripElements / tiling.cols);
    tiling.strip_rows = by_sequence_ ? 1 : std::min(tiling.rows, strip);
    const auto hold = [&](BufferUse use, const View& view) {
      if (!context_.staged(view)) return;
      Buffer& buffer = tiling[use];
      buffer.rows = std::max(buffer.rows, view.is_one_row() ? 1 : tiling.strip_rows);
      buffer.pitch = std::max(buffer.pitch, view.bytes(std::min(view.cols, tiling.cols)));
    };
    for (const Segment& segment : op_.segments) {
      hold(BufferUse::kOutput, segment.out);
      for (std::size_t step = 0; step < segment.steps.size(); ++step) {
        if (!shares_output_buffer(segment, segment.steps[step]))
          hold(step_buffer(step), segment.steps[step].op.b);
      }
    }
  }

  const Projection& op_;
  const Offering& to_;
  const TilingContext& context_;
  const MatrixLayout& layout_;
  const Panels& panels_;
  std::int64_t unit_ = 1;
  std::int64_t parts_ = 1;
  bool by_sequence_ = false;
};

}  // namespace

void offer_tilings(const Projection& op, const Offering& to) {
  Offering sized = to;
  // An expert with more rows than the tiles were cut for reads its weights once more.
  if (op.groups.exists())
    sized.pass.tokens = ExpertLoad(op, to.context.graph, to.pass.tokens).rows(kRoomyDeviations);
  ProjectionOffers(op, sized).offer_all();
}

}  // namespace vp_npu
