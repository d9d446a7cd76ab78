#include "compiler/workload/workload_reader.hpp"

#include <algorithm>
#include <fmt/core.h>

#include "compiler/workload/gemm_reader.hpp"
#include "compiler/workload/graph_section.hpp"
#include "compiler/workload/section_readers.hpp"
#include "compiler/workload/workload_keys.hpp"

namespace vp_npu {
namespace {

// The name becomes the output folder's.
std::string read_name(const WorkloadValues& values) {
  std::string name = values.text("name");
  const bool plain = std::none_of(name.begin(), name.end(), [](unsigned char letter) {
    return letter < ' ' || letter == '/' || letter == '\\';
  });
  if (!plain || name.find_first_not_of('.') == std::string::npos) {
    throw InputError(values.origin("name"), "this cannot name a folder",
                     "give a name without slashes or control characters");
  }
  return name;
}

// Bounds every count that the compiler and the statistics form from the dimensions.
void check_total_work(const Workload& workload, const WorkloadValues& values) {
  const ModelShape& model = workload.model;
  const auto hidden = static_cast<double>(model.hidden_dim);
  const auto context = static_cast<double>(workload.context_len);
  const auto queries = static_cast<double>(model.heads * model.head_dim);
  const double ffn = 3.0 * model.ffn_dim * std::max<std::int64_t>(1, model.experts.count);
  const double layer = hidden * (4 * queries + ffn) + 2 * queries * context;
  const double macs =
      workload.sequences() * context * (model.layers * layer + hidden * model.vocab_size);
  if (macs > kMaxMacs) {
    throw InputError(
        values.origin("model.num_layers"),
        fmt::format("with model.hidden_dim = {}, model.ffn_dim = {} and {} tokens of "
                    "context, the run's {:.1e} MACs are over the limit of {:.1e}",
                    model.hidden_dim, model.ffn_dim, workload.context_len, macs, kMaxMacs),
        "use a smaller model or a shorter context");
  }
}

void read_decoding(WorkloadValues& values, Workload& workload) {
  workload.sampling = read_sampling(values, workload.model.vocab_size);
  workload.until_eos = values.text("decode.loop_mode") == "until_eos";
  workload.eos_token = values.find<std::int64_t>("decode.eos_token");
  if (workload.eos_token >= workload.model.vocab_size) {
    throw InputError(values.origin("decode.eos_token"), "the vocabulary has no such token",
                     fmt::format("use an id below {}", workload.model.vocab_size));
  }
  if (!workload.until_eos) values.ignore("decode.eos_token", "decode.loop_mode is fixed");
}

TilePolicy policy_of(const std::string& name) {
  if (name == "max_throughput") return TilePolicy::kMaxThroughput;
  return name == "min_latency" ? TilePolicy::kMinLatency : TilePolicy::kMinEnergy;
}

void read_constraints(WorkloadValues& values, Workload& workload) {
  Constraints& constraints = workload.constraints;
  constraints.latency_target_ms = values.find<double>("constraints.latency_target_ms");
  constraints.ttft_target_ms = values.find<double>("constraints.ttft_target_ms");
  constraints.max_power_mw = values.find<double>("constraints.max_power_mw");
  constraints.thermal_budget_mw = values.find<double>("constraints.thermal_budget_mw");
  if (workload.max_new_tokens == 0)
    values.ignore("constraints.latency_target_ms", "there is no decode step");
}

void read_generation(WorkloadValues& values, Workload& workload) {
  read_lengths(values, workload);
  workload.speech = read_speech(values, workload);
  read_routing(values, workload);
  workload.lora = read_lora(values, workload);
  read_decoding(values, workload);
  read_execution(values, workload);
  read_search(values, workload);
  read_placement(values, workload);
  workload.decode_policy = policy_of(values.text("constraints.decode_tile_policy"));
}

}  // namespace

void refuse_pair(const WorkloadValues& values, const std::string& key, const std::string& other) {
  throw InputError(values.origin(key), "it does not go with " + describe(values.origin(other)),
                   "leave out one of the two");
}

Workload read_workload(WorkloadValues& values, bool has_checkpoint) {
  Workload workload;
  workload.name = read_name(values);
  workload.prefill_policy = policy_of(values.text("constraints.prefill_tile_policy"));
  if (values.has(kGemmKey)) {
    workload.gemms = read_gemms(values);
    workload.has_tokens = workload.fuses = false;
    return workload;
  }
  if (values.has(kGraphKey)) {
    read_graph_section(values, workload);
  } else {
    workload.model = read_model(values);
  }
  workload.precisions = read_precisions(values);
  workload.weights_seed = values.find<std::int64_t>("model.weights_seed");
  workload.has_weights = has_checkpoint || workload.weights_seed;
  workload.has_tokens ? read_generation(values, workload) : read_one_pass(values, workload);
  workload.graph ? check_graph_fits(values, workload) : check_total_work(workload, values);
  read_constraints(values, workload);
  return workload;
}

}  // namespace vp_npu
