#include "models/arch/isa/assembly_syntax.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <set>

#include "models/arch/data_type.hpp"
#include "models/arch/isa/bad_command.hpp"
#include "models/arch/isa/stream.hpp"

namespace vp_npu {
namespace {

bool consume(std::string_view& text, std::string_view prefix) {
  if (text.substr(0, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Keeps empty parts. A separator within parentheses, as in f(1e+10), does not count.
Words split_list(std::string_view text, char separator) {
  Words parts;
  std::size_t start = 0;
  bool enclosed = false;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == separator && !enclosed)) {
      parts.push_back(text.substr(start, i - start));
      start = i + 1;
    } else if (text[i] == '(' || text[i] == ')') {
      enclosed = text[i] == '(';
    }
  }
  return parts;
}

// "INDEX" or "INDEX*FACTOR"
std::pair<std::string_view, std::string_view> index_and_factor(std::string_view text) {
  const std::size_t star = text.find('*');
  return {text.substr(0, star), star == std::string_view::npos ? "1" : text.substr(star + 1)};
}

std::vector<SemaphoreUse> parse_semaphores(std::string_view list) {
  std::vector<SemaphoreUse> uses;
  for (std::string_view item : split_list(list, ',')) {
    if (!consume(item, "s")) refuse_command(quoted_word(item) + " is not a semaphore such as s3");
    const auto [id, count] = index_and_factor(item);
    uses.push_back({static_cast<std::uint16_t>(parse_integer(id, 0, kSemaphores - 1)),
                    static_cast<std::uint16_t>(parse_integer(count, 0, UINT16_MAX))});
  }
  return uses;
}

// What follows "f(".
float parse_float(const std::string& text) {
  char* end = nullptr;
  const float value = std::strtof(text.c_str(), &end);
  if (end == text.c_str() || text.substr(end - text.c_str()) != ")" || !std::isfinite(value)) {
    refuse_command(quoted_word("f(" + text) + " is not an fp32 such as f(0.5)");
  }
  return value;
}

Term parse_term(std::uint8_t field, std::string_view text) {
  if (const auto type = data_type_named(text)) {
    return {field, kOneRegister, static_cast<std::int64_t>(*type)};
  }
  if (consume(text, "f("))
    return {field, kOneRegister, float_field(parse_float(std::string(text)))};
  if (consume(text, "@r")) return {field, kOneRegister, parse_integer(text, 0, kRegisters - 1)};
  if (!consume(text, "r")) return {field, kOneRegister, parse_integer(text, INT64_MIN, INT64_MAX)};
  const auto [reg, factor] = index_and_factor(text);
  return {field, static_cast<std::uint8_t>(parse_integer(reg, 0, kRegisters - 1)),
          parse_integer(factor, INT64_MIN, INT64_MAX)};
}

void parse_field(std::string_view key, std::string_view sum, Instruction& instruction) {
  const OpcodeInfo& info = info_of(instruction.opcode);
  const std::vector<FieldInfo>& fields = fields_of(info.format);
  const auto field = std::find_if(fields.begin(), fields.end(),
                                  [&](const FieldInfo& known) { return known.name == key; });
  if (field == fields.end()) {
    refuse_command(fmt::format("{} has no field {}", info.name, quoted_word(key)));
  }
  for (const std::string_view text : split_list(sum, '+')) {
    const Term term = parse_term(static_cast<std::uint8_t>(field - fields.begin()), text);
    if (is_derived(instruction, term)) refuse_command(field->name + " is set by the assembler");
    // `result=r2` would write the register whose number is in r2. That takes `r2*1`.
    if (field->kind == FieldKind::kRegister && text == fmt::format("r{}", term.reg)) {
      refuse_command(fmt::format("{} names a register: write @{}", key, text));
    }
    instruction.terms.push_back(term);
  }
}

QueueId parse_queue(std::string_view name) {
  for (QueueId queue = 0; queue < kMaxQueues; ++queue) {
    if (queue_name(queue) == name) return queue;
  }
  refuse_command("there is no engine " + quoted_word(name));
}

// With the first engine that can run it.
Instruction instruction_named(std::string_view mnemonic) {
  for (const OpcodeInfo& info : opcode_table()) {
    if (info.name != mnemonic) continue;
    if (info.unit == Unit::kVector) return {info.opcode, kVectorQueue};
    if (info.unit == Unit::kDma) return {info.opcode, kFirstDmaQueue};
    return {info.opcode};
  }
  refuse_command("there is no opcode " + quoted_word(mnemonic));
}

}  // namespace

std::string quoted_word(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string parse_name(std::string_view word) {
  const auto json = nlohmann::json::parse(word, nullptr, false);
  if (!json.is_string()) refuse_command(quoted_word(word) + " is not a name in double quotes");
  auto name = json.get<std::string>();
  if (name.find('\0') != std::string::npos) refuse_command("a name cannot hold a zero byte");
  return name;
}

Words split_words(std::string_view line) {
  constexpr std::string_view kSpace = " \t\r";
  Words words;
  for (std::size_t end = 0;;) {
    const std::size_t start = line.find_first_not_of(kSpace, end);
    if (start == std::string_view::npos || line[start] == '#') return words;
    end = start;
    if (line[start] == '"') {
      for (++end; end < line.size() && line[end] != '"';) end += line[end] == '\\' ? 2 : 1;
    }
    end = std::min({line.find_first_of(kSpace, end), line.find('#', end), line.size()});
    words.push_back(line.substr(start, end - start));
  }
}

std::int64_t parse_integer(std::string_view text, std::int64_t lowest, std::int64_t highest) {
  std::string_view digits = text;
  const bool negative = consume(digits, "-");
  const int base = consume(digits, "0x") ? 16 : 10;
  std::uint64_t magnitude = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, base);
  if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
    refuse_command(quoted_word(text) + " is not an integer");
  }
  const auto value = static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude);
  const bool wrapped = error != std::errc() || (value != 0 && (value < 0) != negative);
  if (wrapped || value < lowest || value > highest) {
    refuse_command(fmt::format("{} is not within {} to {}", text, lowest, highest));
  }
  return value;
}

Instruction parse_instruction(const Words& words) {
  Instruction instruction = instruction_named(words.front());
  std::set<std::string_view> keys;
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    const Words parts = split_list(*word, '=');
    if (parts.size() != 2) refuse_command(quoted_word(*word) + " is not KEY=VALUE");
    const std::string_view key = parts[0];
    if (!keys.insert(key).second) refuse_command(quoted_word(key) + " is given twice");
    if (key == "on") {
      instruction.queue = parse_queue(parts[1]);
    } else if (key == "wait" || key == "signal") {
      (key == "wait" ? instruction.waits : instruction.signals) = parse_semaphores(parts[1]);
    } else {
      parse_field(key, parts[1], instruction);
    }
  }
  // The decoder is the judge of what an instruction may be.
  Bytes bytes;
  encode(instruction, bytes);
  return decode_instruction(bytes.data(), bytes.size());
}

}  // namespace vp_npu
