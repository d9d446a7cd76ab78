#include "compiler/checkpoint/adapter_config.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <regex>

namespace vp_npu {
namespace {

constexpr std::int64_t kDefaultRank = 8;
constexpr double kDefaultAlpha = 8;
// std::regex recurses for each character of a pattern, and a SystemC thread's stack is small.
constexpr std::size_t kMaxPatternLength = 1000;
constexpr double kMaxExpandedLength = 4000;
// libstdc++'s usual matcher backtracks without a limit.
#ifdef __GLIBCXX__
constexpr auto kPatternSyntax = std::regex::ECMAScript | std::regex_constants::__polynomial;
#else
constexpr auto kPatternSyntax = std::regex::ECMAScript;
#endif

constexpr std::array<std::pair<const char*, const char*>, 11> kRefusedAdapterOptions{{
    {"use_dora", "DoRA"},
    {"modules_to_save", "an adapter that replaces whole modules"},
    {"lora_bias", "a trained bias"},
    {"trainable_token_indices", "an adapter that changes embeddings"},
    {"target_parameters", "an adapter on experts or other bare parameters"},
    {"layer_replication", "an adapter that repeats layers"},
    {"alora_invocation_tokens", "activated LoRA"},
    {"use_qalora", "QA-LoRA"},
    {"use_bdlora", "block-diagonal LoRA"},
    {"arrow_config", "routing among adapters"},
    {"kasa_config", "KaSA"},
}};

[[noreturn]] void refuse_variant(const Origin& origin, const std::string& what) {
  throw InputError(origin, what + " is not supported",
                   "use a plain LoRA adapter, or merge this one into its model with PEFT's "
                   "merge_and_unload");
}

ConfigSection read_plain_lora(const std::filesystem::path& path) {
  ConfigSection config = ConfigSection::read(path);
  if (const auto type = config.text("peft_type"); type.value != "LORA")
    refuse_variant(type.origin, "this kind of adapter");
  for (const auto& [key, what] : kRefusedAdapterOptions) {
    if (config.enables(key)) refuse_variant(config.origin(key), what);
  }
  if (const auto bias = config.text("bias", "none"); bias.value != "none")
    refuse_variant(bias.origin, "a trained bias");
  // PiSSA, OLoRA, LoftQ and their like take the first adapter out of the base weights.
  if (config.is_string("init_lora_weights")) {
    const auto [method, origin] = config.text("init_lora_weights");
    if (method != "gaussian" && method != "eva" && method != "orthogonal")
      refuse_variant(origin, "an initialisation that may change the base weights");
  }
  if (!config.enables("target_modules")) config.refuse("target_modules", "it names no module");
  return config;
}

// At most, once repeats such as {2,8} are written out.
double expanded_length(const std::string& pattern) {
  double length = pattern.size();
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '{') continue;
    char* rest = nullptr;
    const double least = std::strtoull(&pattern[at + 1], &rest, 10);
    const double most = *rest == ',' ? std::strtoull(rest + 1, nullptr, 10) : 0;
    length *= std::max({least, most, 1.0});
  }
  return length;
}

std::function<bool(const std::string&)> matcher_of(const std::string& pattern,
                                                   const Origin& origin) {
  const char* remedy = "write a simpler one, or name the modules one by one";
  if (pattern.size() > kMaxPatternLength || expanded_length(pattern) > kMaxExpandedLength)
    throw InputError(origin, "this regular expression is too long", remedy);
  try {
    return [expression = std::regex(pattern, kPatternSyntax)](const std::string& module) {
      return std::regex_match(module, expression);
    };
  } catch (const std::regex_error&) {
    throw InputError(origin, "this regular expression cannot be read", remedy);
  }
}

bool ends_in_part(const std::string& module, const std::string& name) {
  const std::string whole = "." + module;
  return whole.size() > name.size() && whole.substr(whole.size() - name.size() - 1) == "." + name;
}

}  // namespace

AdapterConfig::Patterns::Patterns(ConfigSection values) : section(std::move(values)) {
  for (const std::string& key : section.keys())
    matchers.emplace_back(key, matcher_of(R"((.*\.)?()" + key + ")", section.origin(key)));
}

const std::string* AdapterConfig::Patterns::key_for(const std::string& module) const {
  for (const auto& [key, matches] : matchers) {
    if (matches(module)) return &key;
  }
  return nullptr;
}

AdapterConfig::AdapterConfig(const std::filesystem::path& path)
    : config_(read_plain_lora(path)),
      is_target_(modules_in("target_modules")),
      is_excluded_(modules_in("exclude_modules")),
      ranks_(config_.section("rank_pattern")),
      alphas_(config_.section("alpha_pattern")) {}

// One text is a regular expression for whole names, and a list holds their last parts.
AdapterConfig::Matcher AdapterConfig::modules_in(const std::string& key) const {
  if (config_.is_string(key)) {
    const auto [pattern, origin] = config_.text(key);
    return matcher_of(pattern == "all-linear" ? R"(.*\.\d+\..*)" : pattern, origin);
  }
  return [names = config_.texts(key)](const std::string& module) {
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) { return ends_in_part(module, name); });
  };
}

bool AdapterConfig::targets(const std::string& module, std::int64_t layer) const {
  if (!is_target_(module) || is_excluded_(module)) return false;
  const std::vector<std::string> names = config_.texts("target_modules");
  const std::vector<double> layers = config_.numbers("layers_to_transform");
  return layers.empty() || std::count(layers.begin(), layers.end(), layer) > 0 ||
         std::count(names.begin(), names.end(), module) > 0;
}

Given<std::int64_t> AdapterConfig::rank_of(const std::string& module) const {
  const std::string* key = ranks_.key_for(module);
  return key ? ranks_.section.count(*key) : config_.count("r", kDefaultRank);
}

double AdapterConfig::scale_of(const std::string& module) const {
  const std::string* key = alphas_.key_for(module);
  const double alpha =
      (key ? alphas_.section.positive(*key) : config_.positive("lora_alpha", kDefaultAlpha)).value;
  const auto rank = static_cast<double>(rank_of(module).value);
  return alpha / (config_.flag("use_rslora", false).value ? std::sqrt(rank) : rank);
}

}  // namespace vp_npu
