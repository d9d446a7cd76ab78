// What attention needs under either layout of the cache.
#pragma once

#include "compiler/tiling/operator_tiles.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {

inline void size_attention_buffers(const Attention& op, const CacheShape& cache, Tiling& tiling) {
  const std::int64_t rows = tiling.rows * tiling.depth;
  tiling[BufferUse::kInput] = {tiling.rows, op.queries.bytes(tiling.depth * cache.head_dim),
                               tiling.slots};
  tiling[BufferUse::kScores] = {rows, spread_pitch(bytes_of(DataType::kFp32, tiling.cols), rows)};
  tiling[BufferUse::kState] = {rows, bytes_of(DataType::kFp32, kSoftmaxStateCols)};
  tiling[BufferUse::kSums] = {rows, bytes_of(DataType::kFp32, cache.head_dim)};
}

}  // namespace vp_npu
