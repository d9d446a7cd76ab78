#include <algorithm>
#include <charconv>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sstream>

#include "firmware/stream_format.h"
#include "models/arch/config/input_error.hpp"
#include "models/arch/data_type.hpp"
#include "models/arch/fault.hpp"
#include "models/arch/isa/assembly.hpp"

namespace vp_npu {
namespace {

constexpr const char* kRemedy = "`vp_npu disasm` shows the syntax on any stream";

[[noreturn]] void refuse(const std::string& problem) {
  throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, problem);
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Splits off what precedes `separator`, or everything.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

template <class Number>
Number number(std::string_view text) {
  std::string_view digits = text;
  const int base = consume(digits, "0x") ? 16 : 10;
  Number value = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    refuse(fmt::format("\"{}\" is not a number that fits here", text));
  }
  return value;
}

// "PREFIXn" or "PREFIXn*FACTOR", with the prefix consumed.
template <class Index, class Factor>
std::pair<Index, Factor> scaled(std::string_view text) {
  const auto index = number<Index>(take_until(text, '*'));
  return {index, text.empty() ? Factor{1} : number<Factor>(text)};
}

std::vector<SemaphoreUse> parse_semaphores(std::string_view list) {
  std::vector<SemaphoreUse> uses;
  while (!list.empty()) {
    std::string_view item = take_until(list, ',');
    if (!consume(item, "s")) refuse(fmt::format("\"{}\" is not a semaphore such as s3", item));
    const auto [id, count] = scaled<std::uint16_t, std::uint16_t>(item);
    uses.push_back({id, count});
  }
  return uses;
}

std::int64_t parse_constant(std::string_view text) {
  if (const auto type = data_type_named(text)) return static_cast<std::int64_t>(*type);
  if (consume(text, "@r")) return number<std::uint8_t>(text);
  return number<std::int64_t>(text);
}

void parse_field(std::uint8_t field, std::string_view text, std::vector<Term>& terms) {
  while (!text.empty()) {
    if (consume(text, "f(")) {
      const std::string digits(take_until(text, ')'));
      char* end = nullptr;
      terms.push_back({field, kOneRegister, float_field(std::strtof(digits.c_str(), &end))});
      if (digits.empty() || *end != 0) refuse(fmt::format("\"{}\" is not a number", digits));
      consume(text, "+");
    } else if (consume(text, "r")) {
      const auto [reg, factor] = scaled<std::uint8_t, std::int64_t>(take_until(text, '+'));
      terms.push_back({field, reg, factor});
    } else {
      terms.push_back({field, kOneRegister, parse_constant(take_until(text, '+'))});
    }
  }
}

QueueId parse_queue(std::string_view name) {
  for (QueueId queue = 0; queue < kMaxQueues; ++queue) {
    if (queue_name(queue) == name) return queue;
  }
  refuse(fmt::format("there is no engine \"{}\"", name));
}

Instruction parse_instruction(const std::string& mnemonic, std::istream& words) {
  const auto& table = opcode_table();
  const auto info = std::find_if(table.begin(), table.end(),
                                 [&](const OpcodeInfo& row) { return row.name == mnemonic; });
  if (info == table.end()) refuse(fmt::format("there is no opcode \"{}\"", mnemonic));
  const std::vector<FieldInfo>& fields = fields_of(info->format);

  Instruction instruction{info->opcode};
  if (info->unit == Unit::kVector) instruction.queue = kVectorQueue;
  if (info->unit == Unit::kDma) instruction.queue = kFirstDmaQueue;
  for (std::string word; words >> word && word[0] != '#';) {
    std::string_view value = word;
    const std::string_view key = take_until(value, '=');
    if (value.empty()) refuse(fmt::format("\"{}\" has no value", key));
    if (key == "on") {
      instruction.queue = parse_queue(value);
    } else if (key == "wait" || key == "signal") {
      (key == "wait" ? instruction.waits : instruction.signals) = parse_semaphores(value);
    } else {
      const auto field = std::find_if(fields.begin(), fields.end(),
                                      [&](const FieldInfo& known) { return known.name == key; });
      if (field == fields.end()) refuse(fmt::format("{} has no field \"{}\"", mnemonic, key));
      parse_field(static_cast<std::uint8_t>(field - fields.begin()), value, instruction.terms);
    }
  }
  // The decoder is the judge of what an instruction may be.
  Bytes bytes;
  encode(instruction, bytes);
  return decode_instruction(bytes.data(), bytes.size());
}

std::string parse_name(std::istream& words) {
  nlohmann::json name;
  try {
    words >> name;
    return name.get<std::string>()
        .c_str();  // NOLINT(readability-redundant-string-cstr): ends at a zero
  } catch (const nlohmann::json::exception&) {
    refuse("a name in double quotes must follow");
  }
}

class Assembler {
 public:
  void read_line(const std::string& line) {
    std::istringstream words(line);
    std::string first;
    words >> first;
    if (!first.empty() && first.back() == ':' && !(words >> first)) return;  // the offset column
    if (first.empty() || first[0] == '#') return;
    if (first[0] == '.') return read_directive(first, words);
    if (stream_.entries.empty() || stream_.entries.back().sections.empty()) {
      refuse("an instruction needs .entry and .core before it");
    }
    Instruction instruction = parse_instruction(first, words);
    instruction.operator_id = operator_id_;
    stream_.entries.back().sections.back().instructions.push_back(std::move(instruction));
  }

  Stream finish() const {
    if (stream_.entries.empty()) refuse("there is no .entry");
    for (const EntryPoint& entry : stream_.entries) {
      if (entry.sections.size() != stream_.cores) {
        refuse(fmt::format("entry \"{}\" needs one .core for each of {} cores", entry.name,
                           stream_.cores));
      }
    }
    encode(stream_);  // checks the nesting of loops
    return stream_;
  }

 private:
  void read_directive(const std::string& directive, std::istream& words) {
    if (directive == ".needs") {
      for (std::string word; words >> word && word[0] != '#';) read_need(word);
    } else if (directive == ".operator") {
      stream_.operators.push_back(parse_name(words));
    } else if (directive == ".entry") {
      if (stream_.entries.emplace_back(EntryPoint{parse_name(words)}).name.size() >=
          VP_NPU_ENTRY_NAME_BYTES) {
        refuse(fmt::format("an entry's name has at most {} bytes", VP_NPU_ENTRY_NAME_BYTES - 1));
      }
    } else if (directive == ".core" && !stream_.entries.empty()) {
      stream_.entries.back().sections.emplace_back();
      operator_id_ = 0;
    } else if (directive == ".in") {
      std::string id;
      words >> id;
      operator_id_ = number<std::uint16_t>(id);
    } else {
      refuse(fmt::format("{} is not a directive that can stand here", directive));
    }
  }

  void read_need(std::string_view word) {
    if (consume(word, "cores=")) {
      stream_.cores = number<std::uint8_t>(word);
    } else if (consume(word, "sram_bytes=")) {
      stream_.sram_bytes = number<std::uint32_t>(word);
    } else if (consume(word, "dma_engines=")) {
      stream_.dma_engines = number<std::uint32_t>(word);
    } else {
      refuse(fmt::format("\"{}\" is none of cores=, sram_bytes= and dma_engines=", word));
    }
  }

  Stream stream_;
  std::uint16_t operator_id_ = 0;
};

}  // namespace

Stream assemble(const std::string& text, const std::string& file) {
  Assembler assembler;
  std::istringstream lines(text);
  std::string place = file;
  try {
    int line_number = 0;
    for (std::string line; std::getline(lines, line);) {
      place = fmt::format("{}:{}", file, ++line_number);
      assembler.read_line(line);
    }
    place = file;
    return assembler.finish();
  } catch (const DeviceFault& fault) {
    throw InputError({place}, fault.what(), kRemedy);
  }
}

}  // namespace vp_npu
