// The fields of each command format. A field's number in the encoding is its place here, so new
// fields go at the end of a format, and 0 must keep the old meaning.
//
// The formats are templates: the models see plain integers, the compiler expressions over
// registers.
#pragma once

#include <cstdint>
#include <cstring>

#include "models/arch/data_type.hpp"

namespace vp_npu {

// A command's dimensions fit these bits, so that three of them multiply within 63.
constexpr int kDimensionBits = 21;
constexpr std::int64_t kBeyondAnyDimension = std::int64_t{1} << kDimensionBits;
constexpr std::int64_t kLargestTile = kBeyondAnyDimension / 2;  // of one dimension

// How assembly writes a field.
enum class FieldKind : std::uint8_t { kNumber, kAddress, kType, kFloat, kRegister };

// A matrix in SRAM. Element (row, col) is at
//   address + col / block_cols * block_pitch + row * pitch + col % block_cols * size
// and its scale, if `scale_type` is not none, at
//   scales + col / block_cols * block_pitch + row * scale_pitch + col % block_cols / group * size.
// block_cols = 0 means one block. group = 0 means one scale per row, whatever the block. With
// `zero_points`, each scale is followed by a zero point of the same type.
template <class V>
struct OperandOf {
  V address{}, type{}, pitch{};
  V block_cols{}, block_pitch{};
  V scales{}, scale_type{}, scale_pitch{}, group{}, zero_points{};

  template <class Visit>
  void fields(Visit& visit) {
    visit("address", address, FieldKind::kAddress);
    visit("type", type, FieldKind::kType);
    visit("pitch", pitch);
    visit("block_cols", block_cols);
    visit("block_pitch", block_pitch);
    visit("scales", scales, FieldKind::kAddress);
    visit("scale_type", scale_type, FieldKind::kType);
    visit("scale_pitch", scale_pitch);
    visit("group", group);
    visit("zero_points", zero_points);
  }
};

// A causal mask. Row r sees the columns up to diagonal + r / rows_per_position, and of those the
// last `window` (0: all). rows_per_position = 0 means no mask.
template <class V>
struct BandOf {
  V rows_per_position{}, diagonal{}, window{};

  template <class Visit>
  void fields(Visit& visit) {
    visit("rows_per_position", rows_per_position);
    visit("diagonal", diagonal);
    visit("window", window);
  }
};

template <class V>
struct EndpointOf {
  V address{}, row_pitch{}, plane_pitch{};

  template <class Visit>
  void fields(Visit& visit) {
    visit("address", address, FieldKind::kAddress);
    visit("row_pitch", row_pitch);
    visit("plane_pitch", plane_pitch);
  }
};

template <class V>
struct TransferOf {
  V run_bytes{}, rows{}, planes{};
  EndpointOf<V> from, to;
  V indices{}, index_limit{};  // GATHER: one int32 per plane in SRAM, each below the limit
  V pattern{};                 // FILL: 16 bits

  template <class Visit>
  void fields(Visit& visit) {
    visit("run_bytes", run_bytes);
    visit("rows", rows);
    visit("planes", planes);
    visit.group("from", from);
    visit.group("to", to);
    visit("indices", indices, FieldKind::kAddress);
    visit("index_limit", index_limit);
    visit("pattern", pattern);
  }
};

// out[m, n] (+)= a[m, k] * b[k, n]
template <class V>
struct MatmulOf {
  V m{}, n{}, k{};
  OperandOf<V> out, a, b;
  V accumulate{};
  V b_transposed{};  // b is stored as [n, k]
  V unpack_type{};   // what b becomes on its way into the array; none keeps its type
  // Which products count as useful work: the mask lies over `out`, or with `band_on_a` over `a`.
  BandOf<V> band;
  V band_on_a{};

  template <class Visit>
  void fields(Visit& visit) {
    visit("m", m);
    visit("n", n);
    visit("k", k);
    visit.group("out", out);
    visit.group("a", a);
    visit.group("b", b);
    visit("accumulate", accumulate);
    visit("b_transposed", b_transposed);
    visit("unpack_type", unpack_type, FieldKind::kType);
    visit.group("band", band);
    visit("band_on_a", band_on_a);
  }
};

// The opcode table says what each vector opcode makes of these.
template <class V>
struct VectorOf {
  V rows{}, cols{};
  OperandOf<V> out, a, b, c;
  V width{}, accumulate{}, first_index{}, alpha{};
  BandOf<V> band;
  V beta{}, seed{}, tail{};

  template <class Visit>
  void fields(Visit& visit) {
    visit("rows", rows);
    visit("cols", cols);
    visit.group("out", out);
    visit.group("a", a);
    visit.group("b", b);
    visit.group("c", c);
    visit("width", width);
    visit("accumulate", accumulate);
    visit("first_index", first_index);
    visit("alpha", alpha, FieldKind::kFloat);
    visit.group("band", band);
    visit("beta", beta, FieldKind::kFloat);
    visit("seed", seed);
    visit("tail", tail);
  }
};

template <class V>
struct ScalarOf {
  V result{}, a{}, b{}, bytes{};

  template <class Visit>
  void fields(Visit& visit) {
    visit("result", result, FieldKind::kRegister);
    visit("a", a);
    visit("b", b);
    visit("bytes", bytes);
  }
};

// Addresses are linear in registers, so one induction register per loop serves them all.
template <class V>
struct LoopOf {
  V count{}, index{}, first{}, step{};
  V mark{};        // a LoopMark
  V body_bytes{};  // from the end of LOOP_BEGIN to the end of its LOOP_END

  template <class Visit>
  void fields(Visit& visit) {
    visit("count", count);
    visit("index", index, FieldKind::kRegister);
    visit("first", first);
    visit("step", step);
    visit("mark", mark);
    visit("body_bytes", body_bytes);
  }
};

using Operand = OperandOf<std::int64_t>;
using Band = BandOf<std::int64_t>;
using Endpoint = EndpointOf<std::int64_t>;
using Transfer = TransferOf<std::int64_t>;
using Matmul = MatmulOf<std::int64_t>;
using Vector = VectorOf<std::int64_t>;
using Scalar = ScalarOf<std::int64_t>;
using Loop = LoopOf<std::int64_t>;

// Of one scale, with its zero point.
inline std::int64_t scale_bytes_of(const Operand& operand) {
  return bytes_of(static_cast<DataType>(operand.scale_type), operand.zero_points != 0 ? 2 : 1);
}

// What the array multiplies `a` by.
inline DataType unpacked_type(const Matmul& matmul) {
  return static_cast<DataType>(matmul.unpack_type != 0 ? matmul.unpack_type : matmul.b.type);
}

// A kFloat field holds the bits of an fp32.
inline std::int64_t float_field(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float float_of_field(std::int64_t field) {
  const auto bits = static_cast<std::uint32_t>(field);
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace vp_npu
