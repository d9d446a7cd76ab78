// Each output tile gathers its sums in fp32 over the whole depth, and then goes through its
// segment's steps.
#include "compiler/memory/expert_table.hpp"
#include "compiler/schedule/epilogue.hpp"
#include "compiler/schedule/operator_schedules.hpp"
#include "compiler/tiling/projection_tiles.hpp"
#include "compiler/tiling/sharing.hpp"

namespace vp_npu {
namespace {

class ProjectionSchedule {
 public:
  ProjectionSchedule(const Projection& op, const Tiling& tiling, OperatorScope& scope)
      : op_(op),
        tiling_(tiling),
        scope_(scope),
        program_(scope.program),
        layout_(scope.target.weights.constants[op.weights].layout),
        format_(scope.target.graph.constants[op.weights].format),
        input_(scope, tiling.normalises ? op.norm->a : op.in, tiling[BufferUse::kInput]),
        loader_(input_loader(scope.dma, tiling)),
        sums_ring_(scope.ring({kMacQueue, kVectorQueue}, tiling.slots)) {
    Queues stages{kMacQueue};
    if (tiling.normalises) stages.insert(stages.begin(), kVectorQueue);
    if (input_.staged()) stages.insert(stages.begin(), loader_);
    input_ring_ = &scope.ring(stages, tiling[BufferUse::kInput].slots);
    scope.join({scope.dma.store()});
  }

  void emit() {
    if (tiling_.caches_weights) {
      scope_.join(scope_.stream.lanes());
      scope_.stream.fill_cache(
          scope_.constant_address(op_.weights),
          std::min(layout_.bytes, scope_.target.hardware.weight_cache_bytes()));
    }
    scope_.share_stream();
    if (tiling_.normalises) load_gains();
    op_.groups.exists() ? project_groups() : project({0, scope_.pass.tokens});
    if (tiling_.caches_weights) scope_.stream.forget_cache();
  }

 private:
  void project(const Span& group) {
    scope_.each_rows(group.count, [&](const Span& own, const Span& /*all*/) {
      const Span rows{group.first + own.first, own.count};
      if (op_.sources.exists()) load_sources(rows);
      if (tiling_.keeps_input) keep_input(rows);
      for (const Segment& segment : op_.segments) each_tile(segment, rows);
      if (tiling_.keeps_input) input_ring_->pass_on();
    });
  }

  // Routing has left no core's sequencer ahead of the table.
  void project_groups() {
    const Expr table = scope_.locate(op_.groups).address;
    program_.loop(program_.load(table + ExpertTable::kGroupCount, kWordBytes), [&](const Expr& at) {
      const Expr group = program_.load(table + ExpertTable::kGroups + at * ExpertTable::kGroupBytes,
                                       ExpertTable::kGroupBytes);
      const Expr upper = program_.divide(group, ExpertTable::kDigit);
      scope_.expert = program_.divide(upper, ExpertTable::kDigit);
      project({upper - scope_.expert * ExpertTable::kDigit, group - upper * ExpertTable::kDigit});
    });
  }

  // The gathers that read them follow on the same engine.
  void load_sources(const Span& rows) {
    program_.transfer(Opcode::kLoad, loader_,
                      {rows.count * kWordBytes,
                       1,
                       1,
                       {scope_.locate(op_.sources).address + rows.first * kWordBytes},
                       {slot_address(tiling_[BufferUse::kTokenIds])}});
  }

  void load_input(const Tile& tile, const Expr& slot = 0) {
    if (!op_.sources.exists()) return input_.load(loader_, tile, slot);
    program_.scope([&] {
      input_.gather(loader_, tile, slot_address(tiling_[BufferUse::kTokenIds]),
                    program_.divide(scope_.pass.tokens, op_.sources.cols), slot);
    });
  }

  TileAccess gains() const { return {scope_, op_.norm->b, tiling_[BufferUse::kSecondInput]}; }
  TileAccess biases() const { return {scope_, op_.norm->c, tiling_[BufferUse::kThirdInput]}; }
  Tile whole(const Span& rows) const { return {rows, {0, 1}, op_.in.cols}; }

  void load_gains() {
    scope_.join({loader_});
    gains().load(loader_, whole({0, 1}));
    if (biases().staged()) biases().load(loader_, whole({0, 1}));
    order(program_, {loader_}, {kVectorQueue});
  }

  void keep_input(const Span& rows) {
    input_ring_->acquire();
    if (input_.staged()) {
      load_input(whole(rows));
      input_ring_->pass_on();
    }
    if (!tiling_.normalises) return;
    VectorOf<Expr> norm = command_of<Expr>(*op_.norm, rows.count, op_.in.cols);
    norm.out = kept_input(whole(rows));
    norm.a = input_.operand(whole(rows));
    norm.b = gains().operand(whole(rows));
    norm.c = biases().operand(whole(rows));
    program_.vector(op_.norm->opcode, norm);
    input_ring_->pass_on();
  }

  OperandOf<Expr> kept_input(const Tile& tile) const {
    const Buffer& kept = tiling_[BufferUse::kInput];
    return op_.in.format.operand(slot_address(kept) +
                                     tile.units.first * op_.in.bytes(tile.unit_cols) +
                                     op_.in.bytes(tile.first_col),
                                 kept.pitch);
  }

  void each_tile(const Segment& segment, const Span& rows) {
    const Range own =
        columns_of(segment, scope_.target.hardware.mac_cols(), scope_.shares(), scope_.share());
    if (own.count <= 0) return;
    const std::int64_t unit = segment.unit_cols();
    program_.tiles(own.count / unit, tiling_.cols / unit, [&](const Span& units) {
      const Tile tile{rows, {units.first + own.first / unit, units.count}, unit};
      const Expr sums = slot_address(tiling_[BufferUse::kSums], sums_ring_.acquire());
      for (const Panels& panels : layout_.panels) {
        program_.tiles(panels.count, tiling_.depth, [&](const Span& depth) {
          multiply(segment, tile, panels, {rows, depth, panels.cols, panels.first_col}, sums);
        });
      }
      sums_ring_.pass_on();
      schedule_epilogue(segment, tiling_, tile, sums, scope_);
      sums_ring_.pass_on();
    });
  }

  void multiply(const Segment& segment, const Tile& tile, const Panels& panels, const Tile& inputs,
                const Expr& sums) {
    const bool streams_input = input_.staged() && !tiling_.keeps_input;
    Expr slot;
    if (streams_input) {
      slot = input_ring_->acquire();
      load_input(inputs, slot);
      input_ring_->pass_on();
    }
    MatmulOf<Expr> product{tile.rows.count, 0, inputs.units.count * panels.cols};
    product.a = tiling_.keeps_input ? kept_input(inputs) : input_.operand(inputs, slot);
    product.accumulate = inputs.units.first + panels.first_col;
    product.b_transposed = 1;
    product.unpack_type = format_.unpacked;

    const Span cols{tile.units.first * tile.unit_cols, tile.units.count * tile.unit_cols};
    const auto run = [&](const std::vector<std::int64_t>& first_rows, const Span& channels,
                         const Expr& out) {
      product.n = channels.count * static_cast<std::int64_t>(first_rows.size());
      product.out = sums_operand(tiling_, sums, out);
      product.b = stream_weights(first_rows, channels, panels, inputs.units);
      scope_.matmul(product, tile.rows);
      scope_.stream.release();
    };
    if (tiling_.pairs_parts) run(segment.first_rows, cols, 0);
    for (std::size_t part = 0; !tiling_.pairs_parts && part < segment.first_rows.size(); ++part) {
      each_weight_tile(cols.count, [&](const Span& some) {
        run({segment.first_rows[part]}, {cols.first + some.first, some.count},
            cols.count * static_cast<std::int64_t>(part) + some.first);
      });
    }
    if (streams_input) input_ring_->pass_on();
  }

  void each_weight_tile(const Expr& cols, const std::function<void(const Span&)>& visit) {
    if (tiling_.stream_cols == tiling_.cols) return visit({0, cols});
    program_.tiles(cols, tiling_.stream_cols, visit);
  }

  OperandOf<Expr> stream_weights(const std::vector<std::int64_t>& first_rows, const Span& channels,
                                 const Panels& panels, const Span& depth) {
    const std::int64_t panel_pitch = tiling_.stream_cols * panels.row_bytes;
    const Expr address = scope_.stream.acquire();
    Expr next = address;
    for (const std::int64_t first_row : first_rows) {
      const Expr offset =
          depth.first * panels.pitch + (channels.first + first_row) * panels.row_bytes;
      scope_.stream.load_weights(
          {scope_.constant_address(op_.weights) + offset + panels.offset, channels.count,
           panels.row_bytes, depth.count, panels.pitch, panel_pitch},
          next);
      next = next + channels.count * panels.row_bytes;
    }
    scope_.stream.deliver();
    return stored_rows(address, format_, panels, panels.row_bytes, panel_pitch);
  }

  const Projection& op_;
  const Tiling& tiling_;
  OperatorScope& scope_;
  Program& program_;
  const MatrixLayout& layout_;
  const WeightFormat& format_;
  TileAccess input_;  // before its norm, if that is done here
  QueueId loader_;
  Ring& sums_ring_;
  Ring* input_ring_ = nullptr;
};

}  // namespace

void schedule(const Projection& op, const Tiling& tiling, OperatorScope& scope) {
  ProjectionSchedule(op, tiling, scope).emit();
}

}  // namespace vp_npu
