// The manuals' tables follow from the code's. VP_NPU_UPDATE_DOCS=1 makes these tests rewrite them.
#include <array>
#include <cstdlib>
#include <fmt/core.h>
#include <fstream>
#include <sstream>

#include "firmware/registers.h"
#include "models/arch/isa/assembly.hpp"
#include "tests/support/catch.hpp"

namespace vp_npu::test {
namespace {

const std::string kInstructionSetPage = test::source_path("docs/instruction-set.md");
const std::string kRegistersPage = test::source_path("docs/firmware/registers.md");
const std::string kFirmwarePage = test::source_path("docs/firmware.md");
constexpr std::array kUnitNames{"sequencer", "any engine", "DMA", "MAC", "vector"};
constexpr std::array kFormatNames{"none", "scalar", "loop", "transfer", "matmul", "vector"};

std::string read_page(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Where the text between `opening` and the next `closing` starts, and its length.
std::pair<std::size_t, std::size_t> find_between(const std::string& page,
                                                 const std::string& opening,
                                                 const std::string& closing) {
  REQUIRE(contains(page, opening));
  const std::size_t start = page.find(opening) + opening.size();
  return {start, page.find(closing, start) - start};
}

void check_table(const std::string& path, const std::string& name, const std::string& table) {
  std::string page = read_page(path);
  const auto [start, length] =
      find_between(page, "<!-- generated: " + name + " -->\n", "<!-- end -->");
  if (std::getenv("VP_NPU_UPDATE_DOCS") != nullptr) {
    std::ofstream(path) << page.replace(start, length, table);
    return;
  }
  INFO(path << " is out of date; run: VP_NPU_UPDATE_DOCS=1 ./dev test -R manual");
  CHECK(page.substr(start, length) == table);
}

std::string opcode_rows() {
  std::string table = "| code | opcode | runs on | format | meaning |\n|---|---|---|---|---|\n";
  for (const OpcodeInfo& info : opcode_table()) {
    table += fmt::format("| 0x{:02X} | {} | {} | {} | {} |\n", static_cast<int>(info.opcode),
                         info.name, kUnitNames.at(static_cast<int>(info.unit)),
                         kFormatNames.at(static_cast<int>(info.format)), info.meaning);
  }
  return table;
}

std::string format_rows() {
  std::string table = "| format | fields, by number |\n|---|---|\n";
  for (std::size_t format = 1; format < kFormatNames.size(); ++format) {
    table += fmt::format("| {} |", kFormatNames[format]);
    const std::vector<FieldInfo>& fields = fields_of(static_cast<Format>(format));
    for (std::size_t number = 0; number < fields.size(); ++number) {
      table += fmt::format("{} {} `{}`", number == 0 ? "" : ",", number, fields[number].name);
    }
    table += " |\n";
  }
  return table;
}

std::string register_rows() {
  std::string table =
      "| offset | register | access | writable bits | meaning |\n|---|---|---|---|---|\n";
#define REGISTER_ROW(name, offset, access, reset, bits, meaning) \
  table += "| " #offset " | " #name " | " #access " | " #bits " | " meaning " |\n";
  VP_NPU_REGISTERS(REGISTER_ROW)
  return table;
}

std::string bit_rows() {
  std::string table = "| register | bit | name | meaning |\n|---|---|---|---|\n";
#define BIT_ROW(owner, name, bit, meaning) \
  table += "| " #owner " | " #bit " | " #name " | " meaning " |\n";
  VP_NPU_REGISTER_BITS(BIT_ROW)
  return table;
}

std::string fault_rows() {
  std::string table = "| code | name | cause |\n|---|---|---|\n";
#define FAULT_ROW(name, code, cause) table += "| " #code " | " #name " | " cause " |\n";
  VP_NPU_FAULTS(FAULT_ROW)
  return table;
}

}  // namespace

TEST_CASE("manual: the tables of opcodes, formats and registers are up to date") {
  check_table(kInstructionSetPage, "opcodes", opcode_rows());
  check_table(kInstructionSetPage, "formats", format_rows());
  check_table(kRegistersPage, "registers", register_rows());
  check_table(kRegistersPage, "bits", bit_rows());
  check_table(kFirmwarePage, "faults", fault_rows());
}

TEST_CASE("isa: the example in the docs assembles") {
  const std::string page = read_page(kInstructionSetPage);
  const auto [start, length] = find_between(page, "```asm\n", "```");
  const Stream stream = assemble(page.substr(start, length), kInstructionSetPage);
  CHECK(stream.entries.at(0).sections.at(0).instructions.back().opcode == Opcode::kEnd);
}

}  // namespace vp_npu::test
