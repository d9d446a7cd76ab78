#include "platform/cli/options/option_values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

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
  options.vcd = std::count(formats.begin(), formats.end(), "vcd") != 0;
  options.perfetto = std::count(formats.begin(), formats.end(), "perfetto") != 0;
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

std::int64_t parse_count(const std::string& text, const char* option, const std::string& things) {
  const std::optional<std::int64_t> count = whole_number(text);
  if (count > 0) return *count;
  throw InputError({option, printable(text)}, "this is no number of " + things,
                   "give a whole number from 1 up");
}

double parse_tolerance(const std::string& text) {
  char* stop = nullptr;
  const double value = std::strtod(text.c_str(), &stop);
  if (*stop == 0 && std::isfinite(value) && value >= 0) return value;
  throw InputError({"--tolerance", printable(text)}, "this is no relative error",
                   "give a number from 0 up, such as 0.01");
}

bool is_slurm(const std::string& launcher) {
  if (launcher == "slurm" || launcher == "local") return launcher == "slurm";
  throw InputError({"--launcher", printable(launcher)}, "unknown launcher", "use local or slurm");
}

Share parse_share(const std::string& text) {
  const std::vector<std::string> words = split(text, "/");
  const auto number = [&](std::size_t at) {
    return words.size() == 2 ? whole_number(words[at]).value_or(-1) : -1;
  };
  if (number(0) >= 0 && number(0) < number(1))
    return {static_cast<std::size_t>(number(0)), static_cast<std::size_t>(number(1))};
  throw InputError({"--share", printable(text)}, "this is no share", "use I/N, with I below N");
}

void add_against_settings(const std::string& text, Settings& settings) {
  constexpr const char* kOption = "--against-set";
  try {
    for (const Setting& setting : parse_assignment(text))
      settings.emplace_back(setting).origin.source = kOption;
  } catch (const InputError&) {
    throw InputError({kOption, printable(text)}, "this is not KEY=VALUE with a word or JSON value",
                     "write it like model.weight_precision=fp32");
  }
}

}  // namespace

void apply_option(const std::string& name, const std::string& value, Options& options) {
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
  if (name == "fast") options.fast = true;
  if (name == "jobs") options.jobs = parse_count(value, "--jobs", "processes");
  if (name == "launcher") options.uses_slurm = is_slurm(value);
  if (name == "share") options.share = parse_share(value);
  if (name == "role") options.role = value;
  if (name == "model") options.model = value;
  if (name == "draft") options.draft = value;
  if (name == "adapter") options.adapter = value;
  if (name == "approximate") options.approximates = true;
  if (name == "tokenizer") options.tokenizer = value;
  if (name == "prompt") options.prompts.push_back(value);
  if (name == "chat") options.chat = true;
  if (name == "prompt-ids") options.prompt_ids.push_back(parse_ids(value));
  if (name == "score") options.score = value;
  if (name == "audio") options.audio.emplace_back(value);
  if (name == "input") options.inputs.emplace_back(value);
  if (name == "emit-graph") options.emits_graph = true;
  if (name == "transfers") options.transfers = value;
  if (name == "top-k") options.top_k = parse_count(value, "--top-k", "logits");
  if (name == "dump") options.dump = TensorSelection(value);
  if (name == "against") options.against.path = value;
  if (name == "against-set") add_against_settings(value, options.against.settings);
  if (name == "against-model") options.against.model = value;
  if (name == "against-hardware") options.against.hardware = value;
  if (name == "tolerance") options.tolerance = parse_tolerance(value);
}

}  // namespace vp_npu
