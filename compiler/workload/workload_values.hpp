// A workload's values by key, each checked against its row of `workload_keys`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/arch/config/layered_settings.hpp"

namespace vp_npu {

class WorkloadValues {
 public:
  // `source` is the workload's file, which answers for keys left out.
  WorkloadValues(std::string source, Notices& notices);

  // `other_keys` are not the workload's, but may be what an unknown key meant.
  void put(const Setting& setting, const std::vector<std::string>& other_keys = {});

  // Ends the input: refuses what is missing, and fills in the fixed defaults.
  void complete();

  // Gives `key` a value that follows from others, if it has none.
  void assume(const std::string& key, const ParameterValue& value);

  // Replaces the value of `key` by the one in effect, without a notice. `cause`, if given,
  // becomes its origin.
  void settle(const std::string& key, const ParameterValue& value, const Origin* cause = nullptr);

  // The same for a key that holds a list, given as JSON text.
  void settle_list(const std::string& key, const std::string& list);

  void notice(const std::string& text) { notices_.push_back(text); }
  // Says that `key` has no effect, if the user gave it. A default is dropped instead.
  void ignore(const std::string& key, const std::string& because);

  template <class T>
  std::optional<T> find(const std::string& key) const {
    const Setting* setting = given_.find(key);
    if (setting == nullptr || !setting->value) return std::nullopt;
    return std::get<T>(*setting->value);
  }
  bool has(const std::string& key) const { return given_.find(key) != nullptr; }
  bool flag(const std::string& key) const { return std::get<bool>(value(key)); }
  std::int64_t integer(const std::string& key) const { return std::get<std::int64_t>(value(key)); }
  double real(const std::string& key) const { return std::get<double>(value(key)); }
  std::string text(const std::string& key) const { return std::get<std::string>(value(key)); }
  // The enumerators are in the order of the key's choices.
  template <class Enum>
  Enum choice(const std::string& key) const {
    return static_cast<Enum>(choice_index(key));
  }

  // A null setting if the key has no value.
  Setting setting(const std::string& key) const;
  Origin origin(const std::string& key) const { return setting(key).origin; }

  LayeredSettings& given() { return given_; }

  // Every key that applies, in the table's order.
  Settings resolved() const;

 private:
  bool put_shorthand(const Setting& setting);
  std::vector<std::string> keys() const;
  bool applies(const std::string& key) const;
  void refuse_keys_of_a_model() const;
  ParameterValue value(const std::string& key) const;
  std::size_t choice_index(const std::string& key) const;

  std::string source_;
  Notices& notices_;
  LayeredSettings given_;
  std::vector<std::string> size_keys_;  // a graph names its own
};

}  // namespace vp_npu
