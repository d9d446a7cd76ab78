#include "platform/cli/options.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <fmt/core.h>
#include <set>

#include "models/arch/config/wording.hpp"
#include "platform/cli/option_table.hpp"

namespace vp_npu {
namespace {

namespace po = boost::program_options;

constexpr const char* kSeeHelp = "see `vp_npu --help`";

template <class T>
bool holds(const std::vector<T>& list, const T& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

// The row called `name`. `dashes` lead a name as the user types it.
template <class Info>
const Info& look_up(const std::vector<Info>& table, const std::vector<std::string>& reserved,
                    const std::string& dashes, const std::string& name) {
  std::vector<std::string> names;
  for (const Info& info : table) {
    if (info.name == name) return info;
    names.push_back(info.name);
  }
  const Origin origin{dashes + printable(name)};
  if (holds(reserved, name)) throw InputError(origin, "not supported yet", kSeeHelp);
  const std::optional<std::string> meant = nearest(name, names);
  const bool is_file = dashes.empty() && name.find_first_of("./") != std::string::npos;
  throw InputError(origin, dashes.empty() ? "unknown command" : "unknown option",
                   is_file ? "for a workload, use --workload FILE"
                   : meant ? fmt::format("did you mean {}{}?", dashes, *meant)
                           : kSeeHelp);
}

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> words;
  for (std::size_t end = 0, begin = 0;
       (begin = text.find_first_not_of(separators, end)) != std::string::npos;) {
    end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

std::optional<std::int64_t> whole_number(const std::string& text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || value < 0) return std::nullopt;
  return value;
}

std::vector<std::int64_t> parse_ids(const std::string& text) {
  constexpr const char* kRemedy = "give whole numbers, such as 1,15043,3186";
  std::vector<std::int64_t> ids;
  for (const std::string& word : split(text, ", []\t\r\n")) {
    const std::optional<std::int64_t> id = whole_number(word);
    if (!id) throw InputError({"--prompt-ids", printable(word)}, "this is not a token id", kRemedy);
    ids.push_back(*id);
  }
  if (ids.empty()) throw InputError({"--prompt-ids"}, "the prompt is empty", kRemedy);
  return ids;
}

void choose_traces(const std::string& text, Options& options) {
  const std::vector<std::string> formats = split(text, ",");
  options.vcd = holds<std::string>(formats, "vcd");
  options.perfetto = holds<std::string>(formats, "perfetto");
  const std::size_t known = (options.vcd ? 1 : 0) + (options.perfetto ? 1 : 0);
  if (text != "none" && (known == 0 || known != formats.size())) {
    throw InputError({"--trace", printable(text)}, "unknown choice of traces",
                     "use vcd, perfetto, vcd,perfetto or none");
  }
}

std::int64_t parse_unroll(const std::string& text) {
  const std::string prefix = "layer=";
  const auto layer =
      starts_with(text, prefix) ? whole_number(text.substr(prefix.size())) : std::nullopt;
  if (!layer)
    throw InputError({"--unroll", printable(text)}, "this names no layer",
                     "use layer=N, such as layer=0");
  return *layer;
}

LogLevel parse_log_level(const std::string& text) {
  const std::vector<std::string> names{"error", "warning", "info", "debug"};
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end())
    throw InputError({"--log-level", printable(text)}, "unknown level",
                     suggest_choice(text, names));
  return static_cast<LogLevel>(found - names.begin());
}

void apply(const std::string& name, const std::string& value, Options& options) {
  if (name == "workload") options.request.workload = value;
  if (name == "hardware") options.request.hardware = value;
  if (name == "set") options.request.settings.push_back(value);
  if (name == "out") options.out = value;
  if (name == "json") options.json = true;
  if (name == "trace") choose_traces(value, options);
  if (name == "trace-window") options.window = parse_trace_window(value);
  if (name == "check") options.check = true;
  if (name == "strict") options.strict = true;
  if (name == "unroll") options.unrolled_layer = parse_unroll(value);
  if (name == "log-level") options.log_level = parse_log_level(value);
  if (name == "prompt-ids") {
    options.prompt_ids = parse_ids(value);
    options.request.prompt_tokens = options.prompt_ids.size();
  }
}

// Unknown options come back too, so that our own message can suggest a name.
std::vector<po::option> tokenize(const std::vector<std::string>& arguments) {
  po::options_description known;
  for (const OptionInfo& info : option_table()) {
    const std::string names = info.name == "help" ? "help,h" : info.name;
    known.add_options()(names.c_str(), new po::untyped_value(info.value.empty()));
  }
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(arguments)
        .options(known)
        .style(style)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::error& error) {
    throw InputError({}, error.what(), kSeeHelp);
  }
}

struct Flag {
  const OptionInfo& info;
  std::string value;
};

Flag read_flag(const po::option& given) {
  const std::string name = given.string_key.substr(given.string_key[0] == '-' ? 1 : 0);
  Flag flag{look_up(option_table(), reserved_options(), "--", name),
            given.value.empty() ? "" : given.value.front()};
  if (!flag.info.value.empty() && (flag.value.empty() || starts_with(flag.value, "--"))) {
    throw InputError({"--" + name}, "its value is missing",
                     fmt::format("use --{} {}", name, flag.info.value));
  }
  return flag;
}

void take_operand(const std::vector<std::string>& words, const SubcommandInfo& command,
                  Options& options) {
  const std::size_t expected = command.operand.empty() ? 1 : 2;
  if (words.size() > expected)
    throw InputError({printable(words[expected])}, "unexpected argument", kSeeHelp);
  if (command.operand.empty()) return;
  if (words.size() < expected) {
    throw InputError({command.name}, command.operand + " is missing",
                     fmt::format("use `vp_npu {} {}`", command.name, command.operand));
  }
  options.operand = words.back();
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  std::vector<Flag> flags;
  for (const po::option& given : tokenize(arguments)) {
    if (given.string_key == "help") return {Subcommand::kHelp};
    if (given.string_key == "version") return {Subcommand::kVersion};
    if (given.position_key >= 0) {
      words.push_back(given.value.front());
    } else {
      flags.push_back(read_flag(given));
    }
  }
  const SubcommandInfo& command = look_up(subcommand_table(), reserved_subcommands(), "",
                                          words.empty() ? "run" : words.front());

  Options options{command.subcommand};
  std::set<std::string> seen;
  for (const auto& [info, value] : flags) {
    const Origin origin{"--" + info.name};
    if (!info.subcommands.empty() && !holds(info.subcommands, command.subcommand)) {
      throw InputError(origin, fmt::format("`{}` does not take this option", command.name),
                       "leave it out");
    }
    if (!seen.insert(info.name).second && info.name != "set" && !value.empty()) {
      throw InputError(origin, "it is given twice", "give it once");
    }
    apply(info.name, value, options);
  }
  take_operand(words, command, options);
  if (seen.count("trace-window") != 0 && !options.vcd && !options.perfetto) {
    throw InputError({"--trace-window"}, "--trace none writes no trace",
                     "leave out one of the two");
  }
  return options;
}

}  // namespace vp_npu
