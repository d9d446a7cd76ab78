// The draft model of speculative decoding. Its section has the keys of `model` that say what a
// model is and how it is stored, and `attention` for those of `prefill.attention`.
#pragma once

#include <optional>
#include <string>

#include "compiler/workload/configuration.hpp"
#include "compiler/workload/workload_values.hpp"

namespace vp_npu {

class DraftSection {
 public:
  DraftSection(const std::string& source, Notices& notices);

  static bool holds(const std::string& key);
  // Its key for a workload's, or nothing if it has none.
  static std::string key_for(const std::string& key);

  LayeredSettings& given() { return values_.given(); }

  void put(const Setting& setting);
  // Replaces the shape that was given so far, and keeps the precisions.
  void put(const ModelRequest& checkpoint);

  // Reads decode.speculative too. `workload` is complete but for this.
  std::optional<Speculation> read(WorkloadValues& main, const Workload& workload,
                                  bool has_checkpoint);

  // Empty unless `read` found a draft.
  Settings resolved() const;

 private:
  void inherit(const WorkloadValues& main);
  Speculation read_model_of(const WorkloadValues& main, const Workload& workload,
                            bool has_checkpoint);

  std::string source_;
  WorkloadValues values_;  // under the keys of `model`
  std::optional<Origin> first_key_;
  bool is_used_ = false;
};

// The draft as a workload of its own, with the lengths and the sampling of the main one.
Workload draft_workload(const Workload& workload);

}  // namespace vp_npu
