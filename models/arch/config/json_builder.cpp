#include "models/arch/config/json_builder.hpp"

#include <algorithm>
#include <string_view>

#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"
#include "models/arch/limits.hpp"

namespace vp_npu {

bool JsonBuilder::key(std::string& name) {
  open_.back().key = name;
  return true;
}

bool JsonBuilder::open(bool is_list) {
  if (open_.size() == kMaxJsonDepth) {
    throw InputError({source_}, "values nest " + over_limit(kMaxJsonDepth, "levels"),
                     "check that it is the right file");
  }
  open_.push_back({is_list, table_here(is_list), members_.size(), values_});
  return true;
}

const JsonTable* JsonBuilder::table_here(bool is_list) const {
  const auto leads_there = [](const Container& around, const std::string& name) {
    return around.key == name;
  };
  for (const JsonTable& table : tables_) {
    if (table.is_list == is_list &&
        std::equal(open_.begin(), open_.end(), table.path.begin(), table.path.end(), leads_there)) {
      return &table;
    }
  }
  return nullptr;
}

bool JsonBuilder::add(Json value) {
  if (++values_ > kMaxJsonValues) {
    throw InputError({source_}, "this is " + over_limit(kMaxJsonValues, "values"),
                     "check that it is the right file");
  }
  if (open_.empty()) {
    document_ = std::move(value);
    return true;
  }
  Container& around = open_.back();
  if (around.table != nullptr) {
    around.table->take(around.key, value);
    values_ = around.values_so_far;
  } else if (around.is_list) {
    around.items.push_back(std::move(value));
  } else {
    members_.emplace_back(std::move(around.key), std::move(value));
  }
  return true;
}

bool JsonBuilder::end_array() {
  Json list(std::move(open_.back().items));
  open_.pop_back();
  return add(std::move(list));
}

bool JsonBuilder::end_object() {
  check_unique_keys();
  const auto first = members_.begin() + static_cast<std::ptrdiff_t>(open_.back().first_member);
  Json object(
      Json::object_t(std::make_move_iterator(first), std::make_move_iterator(members_.end())));
  members_.erase(first, members_.end());
  open_.pop_back();
  return add(std::move(object));
}

void JsonBuilder::check_unique_keys() {
  std::vector<std::string_view> keys;
  for (std::size_t at = open_.back().first_member; at < members_.size(); ++at)
    keys.emplace_back(members_[at].first);
  std::sort(keys.begin(), keys.end());
  const auto twice = std::adjacent_find(keys.begin(), keys.end());
  if (twice == keys.end()) return;

  open_.back().key = *twice;
  std::string path;
  for (const Container& around : open_) {
    path += around.is_list ? "[" + std::to_string(around.items.size()) + "]"
                           : (path.empty() ? "" : ".") + around.key;
  }
  throw InputError({source_, printable(path)}, "the key appears twice", "remove one of them");
}

}  // namespace vp_npu
