#include "models/arch/isa/footprint.hpp"

#include <algorithm>

#include "models/arch/isa/address_map.hpp"
#include "models/arch/isa/bad_command.hpp"
#include "models/arch/isa/vector_operands.hpp"

namespace vp_npu {
namespace {

// Fields stay below these powers of two, so that no product of them overflows.
constexpr int kOffsetBits = 40;
constexpr int kTransferBits = 32;
constexpr int kIndexBits = 31;
constexpr int kPatternBits = 16;

template <class... Values>
bool fit(int bits, Values... values) {
  return static_cast<std::uint64_t>((values | ...)) >> bits == 0;
}

void require(bool holds, const char* problem) {
  if (!holds) refuse_command(problem);
}

void require_own_sram(std::int64_t address) {
  if (!is_far(address)) return;
  throw DeviceFault(VP_NPU_FAULT_OUT_OF_RANGE,
                    "only LOAD, STORE and COPY reach beyond the core's own SRAM");
}

bool is_type(std::int64_t code) {
  return static_cast<std::uint64_t>(code) < kDataTypes.size();
}

void check(const Operand& operand) {
  require(is_type(operand.type) && operand.type != 0 && is_type(operand.scale_type),
          "an operand has no valid type");
  require(!is_integer(static_cast<DataType>(operand.scale_type)), "scales must be floating-point");
  require(fit(kOffsetBits, operand.address, operand.pitch, operand.block_cols, operand.block_pitch,
              operand.scales, operand.scale_pitch, operand.group),
          "an operand has a negative or huge address, pitch or group");
}

void check_width(Opcode opcode, const Vector& vector) {
  if (opcode == Opcode::kRotary) {
    require(vector.width > vector.tail && (vector.width - vector.tail) % 2 == 0 &&
                vector.cols % vector.width == 0,
            "ROTARY needs a width that divides its columns, with whole pairs before the tail");
  } else if (opcode == Opcode::kRmsNorm) {
    require(vector.width == 0 || vector.cols % vector.width == 0,
            "RMS_NORM needs a width that divides its columns");
  } else if (opcode == Opcode::kTopK) {
    require(vector.width > 0, "TOP_K needs a width");
  }
}

void check_indices(const VectorOperand& use, std::int64_t first_index) {
  const Operand& operand = *use.operand;
  require(operand.type == static_cast<std::int64_t>(DataType::kInt32) && operand.scale_type == 0 &&
              (operand.block_cols == 0 || operand.block_cols >= use.cols),
          "indices must be int32, in one block and without scales");
  require(fit(kIndexBits, first_index), "the first index does not fit an int32");
}

struct OperandAdder {
  Footprint& footprint;
  Direction direction;
  std::int64_t passes = 1;

  void operator()(const Operand& operand, std::int64_t rows, std::int64_t cols) const {
    check(operand);
    // Rows that overlap could otherwise fit an SRAM with more work than can be counted.
    require(fit(kTransferBits, rows * cols), "an operand has 2^32 elements or more");
    if (operand.block_cols == 0 || cols <= operand.block_cols) {
      add_blocks(operand, rows, cols, 0, 1);
    } else {
      const std::int64_t whole = cols / operand.block_cols;
      add_blocks(operand, rows, operand.block_cols, 0, whole);
      add_blocks(operand, rows, cols - whole * operand.block_cols, whole, 1);
    }
    if (operand.scale_type != 0 && operand.group == 0) {
      add(operand.scales, {scale_bytes_of(operand), rows, operand.scale_pitch});
    }
  }

  void add(std::int64_t address, const Shape& shape) const {
    footprint.add(Space::kLocal, direction, {static_cast<Address>(address), shape}, passes);
  }

  void add_blocks(const Operand& operand, std::int64_t rows, std::int64_t cols, std::int64_t first,
                  std::int64_t blocks) const {
    if (cols == 0) return;
    const std::int64_t skipped = first * operand.block_pitch;
    Shape values{bytes_of(static_cast<DataType>(operand.type), cols), rows, operand.pitch, blocks,
                 operand.block_pitch};
    std::int64_t address = operand.address;
    if (operand.scale_type != 0 && operand.group != 0) {
      const std::int64_t run = ceil_div(cols, operand.group) * scale_bytes_of(operand);
      if (operand.scales + run == operand.address && operand.scale_pitch == operand.pitch) {
        // Scales that lead their row share its SRAM words.
        address = operand.scales;
        values.run_bytes += run;
      } else {
        add(operand.scales + skipped,
            {run, rows, operand.scale_pitch, blocks, operand.block_pitch});
      }
    }
    add(address + skipped, values);
  }
};

}  // namespace

void find_footprint(Opcode opcode, const Transfer& transfer, Footprint& footprint) {
  footprint.clear();
  require(fit(kDimensionBits, transfer.rows, transfer.planes) &&
              fit(kTransferBits, transfer.run_bytes) &&
              fit(kTransferBits, transfer.run_bytes * transfer.rows) &&
              fit(kTransferBits, transfer.run_bytes * transfer.rows * transfer.planes),
          "the transfer has a negative or huge size");
  require(fit(kOffsetBits, transfer.from.row_pitch, transfer.from.plane_pitch,
              transfer.to.row_pitch, transfer.to.plane_pitch),
          "the transfer has a negative or huge pitch");
  Region from = region_of(transfer, transfer.from);
  if (from.shape.empty()) return;
  if (opcode == Opcode::kFill) {
    require(fit(kPatternBits, transfer.pattern), "the pattern does not fit 16 bits");
    require_own_sram(transfer.to.address);
    return footprint.add(Space::kLocal, Direction::kWrite, region_of(transfer, transfer.to));
  }
  if (opcode == Opcode::kGather) {
    require_own_sram(transfer.to.address | transfer.indices);
    require(fit(kDimensionBits + 1, transfer.index_limit), "the index limit is negative or huge");
    footprint.add(
        Space::kLocal, Direction::kRead,
        {static_cast<Address>(transfer.indices), {bytes_of(DataType::kInt32, transfer.planes)}});
    from.shape.planes = 1;
  }
  const bool from_system = opcode == Opcode::kLoad || opcode == Opcode::kGather;
  footprint.add(from_system ? Space::kSystem : Space::kLocal, Direction::kRead, from);
  footprint.add(opcode == Opcode::kStore ? Space::kSystem : Space::kLocal, Direction::kWrite,
                region_of(transfer, transfer.to));
}

void check_band(const Band& band) {
  require(fit(kOffsetBits, band.rows_per_position, band.window) &&
              band.diagonal > -(1LL << kOffsetBits) && band.diagonal < 1LL << kOffsetBits,
          "the band is out of range");
}

void check_dimensions(const Matmul& matmul) {
  require(fit(kDimensionBits, matmul.m, matmul.n, matmul.k), "a dimension is negative or huge");
}

void find_footprint(const Matmul& matmul, MatmulPasses passes, Footprint& footprint) {
  footprint.clear();
  check_dimensions(matmul);
  if (matmul.m == 0 || matmul.n == 0 || matmul.k == 0) return;
  require(is_type(matmul.unpack_type), "unpack_type is not a type");
  check_band(matmul.band);
  OperandAdder{footprint, Direction::kRead, passes.a}(matmul.a, matmul.m, matmul.k);
  const OperandAdder read_b{footprint, Direction::kRead, passes.b};
  if (matmul.b_transposed != 0) {
    read_b(matmul.b, matmul.n, matmul.k);
  } else {
    read_b(matmul.b, matmul.k, matmul.n);
  }
  if (matmul.accumulate != 0) {
    OperandAdder{footprint, Direction::kRead}(matmul.out, matmul.m, matmul.n);
  }
  OperandAdder{footprint, Direction::kWrite}(matmul.out, matmul.m, matmul.n);
}

void find_footprint(Opcode opcode, const Vector& vector, Footprint& footprint) {
  footprint.clear();
  require(fit(kDimensionBits, vector.rows, vector.cols, vector.width, vector.tail),
          "a dimension is negative or huge");
  check_band(vector.band);
  if (vector.rows == 0 || vector.cols == 0) return;
  check_width(opcode, vector);
  const VectorOperands operands = operands_of(opcode, vector);
  for (const Direction direction : {Direction::kRead, Direction::kWrite}) {
    for (const VectorOperand& use : operands) {
      if (direction == Direction::kRead ? use.read : use.written) {
        if (use.holds_indices) check_indices(use, vector.first_index);
        OperandAdder{footprint, direction}(*use.operand, vector.rows, use.cols);
      }
    }
  }
}

void find_footprint(const Command& command, Footprint& footprint) {
  switch (info_of(command.opcode()).format) {
    case Format::kTransfer:
      return find_footprint(command.opcode(), command.as<Transfer>(), footprint);
    case Format::kMatmul:
      return find_footprint(command.as<Matmul>(), {}, footprint);
    case Format::kVector:
      return find_footprint(command.opcode(), command.as<Vector>(), footprint);
    default:
      footprint.clear();
  }
}

}  // namespace vp_npu
