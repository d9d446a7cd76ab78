#include "compiler/graph_file/fields.hpp"

#include <algorithm>
#include <cctype>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "models/arch/config/json_node.hpp"
#include "models/arch/config/setting_checks.hpp"
#include "models/arch/config/spelling.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu::graph_file {
namespace {

constexpr std::size_t kLongestName = 64;

}  // namespace

Fields::Fields(std::shared_ptr<const Json> json, std::string source, std::string path, Sizes& sizes)
    : json_(std::move(json)), source_(std::move(source)), path_(std::move(path)), sizes_(&sizes) {}

std::vector<Fields> Fields::list_of(const Setting& setting, Sizes& sizes) {
  const auto list =
      std::make_shared<const Json>(setting.list.empty() ? Json() : Json::parse(setting.list));
  return Fields(list, setting.origin.source, setting.key, sizes).items(*list, setting.origin);
}

std::vector<Fields> Fields::items(const Json& list, const Origin& list_place) const {
  if (!list.is_array() || list.empty())
    throw InputError(list_place, "this is not a list of objects", "write it like [{...}, {...}]");
  std::vector<Fields> objects;
  for (const Json& item : list) {
    const std::string path = fmt::format("{}[{}]", list_place.key, objects.size());
    if (!item.is_object()) {
      throw InputError({source_, path, quoted_value(item)}, "this is not an object",
                       R"(write it like {"name": ...})");
    }
    objects.push_back({{json_, &item}, source_, path, *sizes_});
  }
  return objects;
}

Origin Fields::place(const std::string& key) const {
  return {source_, path_ + "." + printable(key), has(key) ? quoted_value(at(key)) : ""};
}

void Fields::refuse(const std::string& key, const std::string& problem,
                    const std::string& remedy) const {
  throw InputError(place(key), problem, remedy);
}

void Fields::allow_only(const Names& keys) const {
  for (const auto& item : json_->items()) {
    if (!holds(keys, item.key()))
      refuse(item.key(), "unknown key", suggest_choice(item.key(), keys));
  }
}

void Fields::refuse_both(const std::string& key, const std::string& other) const {
  if (has(key) && has(other))
    refuse(key, "it does not go with \"" + other + "\"", "leave out one of the two");
}

bool Fields::has(const std::string& key) const {
  return json_->contains(key) && !json_->at(key).is_null();
}

bool Fields::holds_text(const std::string& key) const {
  return has(key) && at(key).is_string();
}

bool Fields::holds_flag(const std::string& key) const {
  const std::optional<ParameterValue> written = has(key) ? scalar_of(at(key)) : std::nullopt;
  return written && value_meant(*written, {key, false});
}

const Fields::Json& Fields::at(const std::string& key) const {
  if (!has(key)) refuse(key, "a required key is missing or null", "add it");
  return json_->at(key);
}

Setting Fields::setting(const std::string& key) const {
  return {key, scalar_of(at(key)), place(key)};
}

std::string Fields::text(const std::string& key) const {
  return choice(key, {});
}

std::string Fields::name(const std::string& key) const {
  std::string name = text(key);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
  };
  if (name.size() > kLongestName || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::all_of(name.begin(), name.end(), is_plain)) {
    refuse(key, "this cannot be a name",
           fmt::format("use up to {} letters, digits, _ and dots, and start with a letter",
                       kLongestName));
  }
  return name;
}

std::string Fields::choice(const std::string& key, const Names& choices) const {
  return std::get<std::string>(
      checked_value(setting(key), {key, std::string(), "", 0, 0, choices}));
}

bool Fields::flag(const std::string& key, bool usual) const {
  return has(key) ? std::get<bool>(checked_value(setting(key), {key, usual})) : usual;
}

double Fields::real(const std::string& key, double lowest, double highest) const {
  return std::get<double>(
      checked_value(setting(key), Parameter::real(key, 0, lowest, highest, "")));
}

double Fields::real_or(double usual, const std::string& key, double lowest, double highest) const {
  return has(key) ? real(key, lowest, highest) : usual;
}

std::int64_t Fields::size(const std::string& key, std::int64_t highest) const {
  if (holds_text(key)) return checked_size(sizes_->evaluate(setting(key)), place(key), highest);
  const Parameter range = Parameter::integer(key, 0, 1, static_cast<double>(highest), "");
  return std::get<std::int64_t>(checked_value(setting(key), range));
}

Fields Fields::object(const std::string& key) const {
  if (!at(key).is_object()) refuse(key, "this is not an object", R"(write it like {"key": value})");
  return {{json_, &at(key)}, source_, place(key).key, *sizes_};
}

std::vector<Fields> Fields::list(const std::string& key) const {
  return items(at(key), place(key));
}

std::int64_t checked_size(std::int64_t value, const Origin& place, std::int64_t highest) {
  if (value >= 1 && value <= highest) return value;
  throw InputError(place, fmt::format("{} is out of range", value),
                   fmt::format("give a size from 1 to {}", highest));
}

}  // namespace vp_npu::graph_file
