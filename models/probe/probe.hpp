// The one place where components report events and keep their counters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "models/probe/listener.hpp"

namespace vp_npu {

using Counters = std::map<std::string, std::int64_t>;

class Probe {
 public:
  // `listener` must outlive the simulation, or be detached between two events.
  void attach(Listener& listener) { listeners_.push_back(&listener); }
  void detach(Listener& listener) {
    listeners_.erase(std::remove(listeners_.begin(), listeners_.end(), &listener),
                     listeners_.end());
  }

  template <class... Parameters, class... Arguments>
  void emit(void (Listener::*event)(Parameters...), const Arguments&... arguments) const {
    for (Listener* listener : listeners_) (listener->*event)(arguments...);
  }

  // The counter of that name, such as "dram.activates". The reference stays valid, and components
  // that ask for the same name share it. Results give each counter's growth per phase.
  std::int64_t& counter(const std::string& name) { return counters_[name]; }
  const Counters& counters() const { return counters_; }

 private:
  std::vector<Listener*> listeners_;
  Counters counters_;
};

}  // namespace vp_npu
