// The clauses on what a launch gives: values, or a fault.
#include <algorithm>
#include <array>

#include "models/numerics/number_formats.hpp"
#include "platform/contract/clauses.hpp"
#include "platform/contract/exercises.hpp"
#include "platform/soc/own_process.hpp"

namespace vp_npu::contract {
namespace {

constexpr std::array kFaultNames{"no fault",     "BAD_STREAM",   "BAD_COMMAND",
                                 "OUT_OF_RANGE", "MEMORY_ERROR", "DEADLOCK"};

struct Mistake {
  std::string instruction;
  vp_npu_fault fault;
  bool is_blanked = false;
};

std::vector<Mistake> mistakes_for(const Subject& subject) {
  const std::string near_sram_end = std::to_string(subject.hardware.sram_bytes() - 4);
  const std::string past_dram = "r1+" + std::to_string(subject.hardware.dram_bytes());
  const std::string operands = " a.type=int8 b.type=int8 out.type=fp32";
  const std::string run = " run_bytes=64 rows=1 planes=1";
  const Mistake beyond_sram{"COPY to.address=" + near_sram_end + run, VP_NPU_FAULT_OUT_OF_RANGE};
  const Mistake bad_load{"LOAD from.address=" + past_dram + run, VP_NPU_FAULT_MEMORY_ERROR};
  const Mistake bad_store{"STORE to.address=" + past_dram + run, VP_NPU_FAULT_MEMORY_ERROR};
  const Mistake bad_scalar_load{"S_LOAD result=@r2 bytes=4 a=" + past_dram,
                                VP_NPU_FAULT_MEMORY_ERROR};
  switch (subject.role) {
    case Role::kMac:
      return {
          {"MATMUL m=-1 n=8 k=8" + operands, VP_NPU_FAULT_BAD_COMMAND},
          {"MATMUL m=8 n=8 k=8 a.type=99 b.type=99 out.type=99", VP_NPU_FAULT_BAD_COMMAND},
          {"MATMUL m=8 n=8 k=8 out.address=" + near_sram_end + operands, VP_NPU_FAULT_OUT_OF_RANGE},
          {"MATMUL m=60000 n=60000 k=60000 a.pitch=60000" + operands, VP_NPU_FAULT_OUT_OF_RANGE}};
    case Role::kVector:
      return {
          {"ADD rows=-1 cols=8" + operands, VP_NPU_FAULT_BAD_COMMAND},
          {"ADD rows=1 cols=8", VP_NPU_FAULT_BAD_COMMAND},
          {"ADD rows=1 cols=8 a.address=" + near_sram_end + operands, VP_NPU_FAULT_OUT_OF_RANGE}};
    case Role::kDma:
      return {{"LOAD run_bytes=-1 rows=1 planes=1", VP_NPU_FAULT_BAD_COMMAND},
              beyond_sram,
              bad_load,
              bad_store};
    case Role::kSram:
      return {beyond_sram, {"COPY from.address=" + near_sram_end + run, VP_NPU_FAULT_OUT_OF_RANGE}};
    case Role::kCommandProcessor:
      return {{"WAIT", VP_NPU_FAULT_BAD_COMMAND, true},
              {"S_DIV result=@r2 a=1 b=0", VP_NPU_FAULT_BAD_COMMAND},
              {"SYNC on=vector wait=s1", VP_NPU_FAULT_DEADLOCK},
              beyond_sram,
              bad_scalar_load};
    default:
      return {bad_load, bad_store, bad_scalar_load};
  }
}

void check_mistake(const Mistake& mistake, StreamBench& bench) {
  const std::string what = mistake.is_blanked ? "opcode 0" : "`" + mistake.instruction + "`";
  const Launched launched =
      bench.launch({what, "SYNC on=mac\n" + mistake.instruction, {}, mistake.is_blanked ? 1 : -1});
  const std::size_t code = launched.fault;
  require(launched.fault == mistake.fault, "{} gave {} instead of {}", what,
          code < kFaultNames.size() ? kFaultNames[code] : "another fault",
          kFaultNames[mistake.fault]);
  require(launched.faulting_instruction == 1, "the fault of {} has another instruction's offset",
          what);
}

// Either zero of fp32 will do.
bool same_word(const std::uint8_t* one, const std::uint8_t* other) {
  return std::equal(one, one + 4, other) ||
         ((decode_int32(one) | decode_int32(other)) & INT32_MAX) == 0;
}

void check_exercise(const Exercise& exercise, StreamBench& bench) {
  const Launched launched = bench.run(exercise.listing);
  require(launched.tokens == exercise.tokens, "{} gave the wrong tokens", exercise.listing.what);
  const std::size_t image_bytes = exercise.memory.size() / 2;
  for (std::size_t at = 0; at < exercise.memory.size(); at += 4) {
    const auto word = [at](const Bytes& bytes) {
      return static_cast<std::uint32_t>(decode_int32(&bytes[at]));
    };
    require(same_word(&launched.memory[at], &exercise.memory[at]),
            "{} left {:#010x} instead of {:#010x} at {} {:#x}", exercise.listing.what,
            word(launched.memory), word(exercise.memory),
            at < image_bytes ? "system memory offset" : "SRAM address", at % image_bytes);
  }
}

}  // namespace

void check_values(const Subject& subject) {
  for (const std::string transport : {"tile", "lt", "at"}) {
    run_in_own_process([&] {
      Hardware hardware = subject.with_data(true);
      hardware.platform.values["transport"] = transport;
      StreamBench bench(hardware, subject.registry);
      for (Exercise& exercise : exercises_for(subject.role)) {
        if (transport != "tile") exercise.listing.what += " on the transport " + transport;
        check_exercise(exercise, bench);
      }
    });
  }
}

void check_faults(const Subject& subject) {
  for (const bool moves_data : {false, true}) {
    run_in_own_process([&] {
      StreamBench bench(subject.with_data(moves_data), subject.registry);
      Listing sound = exercises_for(subject.role).front().listing;
      sound.what += ", after a fault";
      for (const Mistake& mistake : mistakes_for(subject)) {
        check_mistake(mistake, bench);
        bench.run(sound);
      }
    });
  }
}

}  // namespace vp_npu::contract
