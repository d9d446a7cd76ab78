#pragma once

#include <map>
#include <string>

#include "models/arch/config/settings.hpp"

namespace vp_npu {

// The latest setting of each key. A notice tells whenever one layer overrides another.
class LayeredSettings {
 public:
  explicit LayeredSettings(Notices& notices) : notices_(notices) {}

  // A null takes the key out.
  void put(const Setting& setting);

  // Takes `key` out, because `winner` leaves no place for it.
  void supersede(const std::string& key, const Setting& winner);

  // From now on only a setting of --set gets a notice when it is overridden.
  void override_files_quietly() { notes_files_ = false; }
  bool notes_overriding(const Origin& loser) const {
    return notes_files_ || loser.source == kSetSource;
  }

  // Takes `key` out without a notice.
  void erase(const std::string& key) { settings_.erase(key); }

  // Null if the key is not set.
  const Setting* find(const std::string& key) const;

 private:
  Notices& notices_;
  bool notes_files_ = true;
  std::map<std::string, Setting> settings_;
};

// "KEY = VALUE (SOURCE)", for notices and for errors about two keys.
std::string describe(const Origin& origin);

}  // namespace vp_npu
