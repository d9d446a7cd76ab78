// What a sweep found, as sweep.json and sweep.csv have it.
#pragma once

#include <nlohmann/json.hpp>
#include <ostream>

#include "platform/sweep/sweep_file.hpp"

namespace vp_npu {

class SweepTable {
 public:
  using Json = nlohmann::ordered_json;

  explicit SweepTable(const Sweep& sweep) : sweep_(sweep) {}

  // In the order of the points. A record has a `result`, or else a `status` and a `reason`.
  void add(const Json& record, const std::string& file);

  // With the fronts. Throws InputError if no point has one of the objectives.
  Json finish() &&;

 private:
  std::vector<Objective> objectives() const;
  void mark_front(const char* name, bool needs_constraints);
  void add_answer(Json& table) const;

  const Sweep& sweep_;
  Json rows_ = Json::array();
};

void write_csv(const SweepTable::Json& table, std::ostream& out);

}  // namespace vp_npu
