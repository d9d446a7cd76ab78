#include "platform/cli/options/options.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <fmt/core.h>
#include <set>

#include "models/arch/config/wording.hpp"
#include "platform/cli/options/option_table.hpp"
#include "platform/cli/options/option_values.hpp"

namespace vp_npu {
namespace {

namespace po = boost::program_options;

constexpr const char* kSeeHelp = "see `vp_npu --help`";

template <class T>
bool holds(const std::vector<T>& list, const T& item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

[[noreturn]] void refuse_empty_prompt() {
  throw InputError({"--prompt"}, "the prompt is empty", "give some text, or leave the option out");
}

// The row called `name`. `dashes` lead a name as the user types it.
template <class Info>
const Info& look_up(const std::vector<Info>& table, const std::string& dashes,
                    const std::string& name) {
  std::vector<std::string> names;
  for (const Info& info : table) {
    if (info.name == name) return info;
    names.push_back(info.name);
  }
  const Origin origin{dashes + printable(name)};
  const std::optional<std::string> meant = nearest(name, names);
  const bool is_file = dashes.empty() && name.find_first_of("./") != std::string::npos;
  throw InputError(origin, dashes.empty() ? "unknown command" : "unknown option",
                   is_file ? "for a workload, use --workload FILE"
                   : meant ? fmt::format("did you mean {}{}?", dashes, *meant)
                           : kSeeHelp);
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
    if (holds<std::string>(arguments, "--prompt=")) refuse_empty_prompt();
    throw InputError({}, error.what(), kSeeHelp);
  }
}

struct Flag {
  const OptionInfo& info;
  std::string value;
};

Flag read_flag(const po::option& given) {
  const std::string name = given.string_key.substr(given.string_key[0] == '-' ? 1 : 0);
  Flag flag{look_up(option_table(), "--", name), given.value.empty() ? "" : given.value.front()};
  if (name == "prompt" && flag.value.empty()) refuse_empty_prompt();
  // What follows an = is the value. A prompt may also start with dashes if it has several words.
  const bool is_option = given.original_tokens.size() > 1 && starts_with(flag.value, "--") &&
                         (name != "prompt" || flag.value.find_first_of(" \n") == std::string::npos);
  if (!flag.info.value.empty() && (flag.value.empty() || is_option)) {
    throw InputError({"--" + name}, "its value is missing",
                     fmt::format("use --{} {}", name, flag.info.value));
  }
  return flag;
}

void take_operand(const std::vector<std::string>& words, const SubcommandInfo& command,
                  Options& options) {
  const bool compares = command.subcommand == Subcommand::kCompare;
  if (compares && words.size() == 1) return;
  const bool takes_two = compares || command.subcommand == Subcommand::kDiff;
  const std::size_t expected = takes_two ? 3 : command.operand.empty() ? 1 : 2;
  if (words.size() > expected)
    throw InputError({printable(words[expected])}, "unexpected argument", kSeeHelp);
  if (command.operand.empty()) return;
  if (words.size() < expected) {
    throw InputError({command.name}, command.operand + " is missing",
                     fmt::format("use `vp_npu {} {}`", command.name, command.operand));
  }
  options.operand = words[1];
  if (takes_two) options.second_operand = words[2];
}

void check_combination(const std::set<std::string>& given, const Options& options) {
  static const std::vector<std::pair<std::string, std::string>> kExclusive{
      {"prompt", "prompt-ids"}, {"prompt", "score"}, {"prompt-ids", "score"}, {"dump", "score"},
      {"top-k", "score"},       {"fast", "check"},   {"share", "launcher"},   {"audio", "prompt"},
      {"audio", "prompt-ids"},  {"audio", "score"}};
  for (const auto& [one, other] : kExclusive) {
    if (given.count(one) != 0 && given.count(other) != 0)
      throw InputError({"--" + one}, "it does not go with --" + other, "leave out one of the two");
  }
  if (options.chat && options.prompts.empty())
    throw InputError({"--chat"}, "there is no text for the user's turn", "add --prompt TEXT");
  for (const std::string name : {"adapter", "approximate"}) {
    if (given.count(name) != 0 && options.model.empty())
      throw InputError({"--" + name}, "there is no checkpoint for it", "add --model PATH");
  }
  if (given.count("trace-window") != 0 && !options.vcd && !options.perfetto) {
    throw InputError({"--trace-window"}, "--trace none writes no trace",
                     "leave out one of the two");
  }
  if (options.subcommand != Subcommand::kCompare || options.second_operand.empty()) return;
  for (const std::string& name : given) {
    if (!holds<std::string>({"dump", "tolerance", "json", "log-level"}, name))
      throw InputError({"--" + name}, "comparing two folders runs nothing", "leave it out");
  }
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
  const SubcommandInfo& command =
      look_up(subcommand_table(), "", words.empty() ? "run" : words.front());

  Options options{command.subcommand};
  std::set<std::string> seen;
  for (const auto& [info, value] : flags) {
    const Origin origin{"--" + info.name};
    if (!info.subcommands.empty() && !holds(info.subcommands, command.subcommand)) {
      throw InputError(origin, fmt::format("`{}` does not take this option", command.name),
                       "leave it out");
    }
    if (!seen.insert(info.name).second && !value.empty() &&
        !holds<std::string>({"set", "against-set", "prompt", "prompt-ids", "audio", "input"},
                            info.name)) {
      throw InputError(origin, "it is given twice", "give it once");
    }
    apply_option(info.name, value, options);
  }
  // Traces would show the samples, and take longer than those.
  if (options.fast && seen.count("trace") + seen.count("trace-window") == 0)
    options.vcd = options.perfetto = false;
  take_operand(words, command, options);
  check_combination(seen, options);
  return options;
}

}  // namespace vp_npu
