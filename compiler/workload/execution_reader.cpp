// The keys that say how a model runs, rather than what it is.
#include <algorithm>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "compiler/workload/free_forms.hpp"
#include "compiler/workload/section_readers.hpp"

namespace vp_npu {
namespace {

using Json = nlohmann::json;

std::vector<LayerRun> read_layers(WorkloadValues& values, std::int64_t layers) {
  const std::string key = "prefill.required_layers";
  values.assume(key, std::string("all"));
  const Origin origin = values.origin(key);
  const Json given = json_of(values.setting(key));
  if (given == "all") return {{0, layers}};
  if (given.is_number_integer() && given >= 1 && given <= layers)
    return {{0, given.get<std::int64_t>()}};
  const auto is_layer = [&](const Json& item) {
    return item.is_number_integer() && item >= 0 && item < layers;
  };
  if (!given.is_array() || given.empty() || !std::all_of(given.begin(), given.end(), is_layer)) {
    throw InputError(
        origin, fmt::format("this names no layers of the model's {}", layers),
        fmt::format(R"(use "all", a count up to {}, or a list of numbers from 0 to {})", layers,
                    layers - 1));
  }
  std::vector<LayerRun> runs;
  for (const std::int64_t layer : given.get<std::vector<std::int64_t>>()) {
    const std::int64_t end = runs.empty() ? -1 : runs.back().first + runs.back().count;
    if (layer < end)
      throw InputError(origin, "layers run in their own order", "list each once, rising");
    if (layer != end) runs.push_back({layer, 0});
    ++runs.back().count;
  }
  return runs;
}

// Without a cache, a pass could not see the tokens of an earlier one.
void read_cache_use(WorkloadValues& values, Workload& workload) {
  workload.keeps_cache = values.flag("prefill.kv_cache_write");
  if (workload.keeps_cache) return;
  const Origin origin = values.origin("prefill.kv_cache_write");
  if (workload.max_new_tokens != 0) {
    throw InputError(
        origin, "decode needs the cache, and " + describe(values.origin("decode.max_new_tokens")),
        "keep the cache, or set decode.max_new_tokens to 0");
  }
  if (workload.chunk_tokens != 0 && workload.chunk_tokens < workload.max_seq_len) {
    throw InputError(
        origin, "chunks need the cache, and " + describe(values.origin("prefill.chunk_tokens")),
        "keep the cache, or leave the chunks out");
  }
  workload.chunk_tokens = workload.max_seq_len;
}

void read_stride(WorkloadValues& values, Workload& workload) {
  const std::string key = "decode.kv_read_stride_bytes";
  if (workload.max_new_tokens == 0) return values.ignore(key, "there is no decode step");
  const std::int64_t stride = values.find<std::int64_t>(key).value_or(0);
  const std::int64_t row =
      std::max<std::int64_t>(1, cache_format(workload).bytes(workload.model.head_dim));
  if (stride != 0 && stride < row) {
    throw InputError(values.origin(key), fmt::format("one position of a head takes {} bytes", row),
                     "give a multiple of that");
  }
  if (stride % row != 0) {
    values.notice(fmt::format("{} holds {} whole positions, so blocks have {} bytes",
                              describe(values.origin(key)), stride / row, stride / row * row));
  }
  workload.kv_block_positions = std::max<std::int64_t>(1, stride / row);
}

void read_tensor_parallel(const Hardware& hardware, const WorkloadValues& values,
                          Workload& workload) {
  const std::string key = "model.tensor_parallel";
  if (!values.has(key)) return;
  const Json given = json_of(values.setting(key));
  if (given.is_boolean()) {
    workload.cores = given == true ? hardware.cores() : 1;
  } else if (given.is_number_integer() && given >= 1 && given <= hardware.cores()) {
    workload.cores = given;
  } else if (given.is_number_integer() && given >= 1) {
    throw InputError(values.origin(key),
                     "the hardware has only " + describe(hardware.origins.at("cores")),
                     fmt::format("lower it to {}, or raise hardware.cores", hardware.cores()));
  } else {
    throw InputError(values.origin(key), "this is no number of cores",
                     "use true, false or a number from 1 up");
  }
}

}  // namespace

void read_execution(WorkloadValues& values, Workload& workload) {
  workload.layer_runs = read_layers(values, workload.model.layers);
  workload.batch = values.integer("decode.batch");
  workload.fuses = values.flag("compiler.fusion");
  workload.prefers_sram_cache = values.text("memory.kv_cache_location") == "sram";
  workload.gpu_layers = values.find<std::int64_t>("model.gpu_layers");
  if (workload.gpu_layers > workload.model.layers) {
    throw InputError(values.origin("model.gpu_layers"),
                     "the model has only " + describe(values.origin("model.num_layers")),
                     fmt::format("lower it to {}", workload.model.layers));
  }
  workload.overlaps_dma = values.flag("compiler.dma_overlap");
  read_cache_use(values, workload);
  read_stride(values, workload);
}

void read_one_pass(WorkloadValues& values, Workload& workload) {
  read_routing(values, workload);
  workload.overlaps_dma = values.flag("compiler.dma_overlap");
  workload.fuses = workload.model.layers != 0 && values.flag("compiler.fusion");
  if (workload.model.layers != 0) {
    workload.layer_runs = read_layers(values, workload.model.layers);
    return;
  }
  for (const char* key : {"compiler.fusion", "prefill.required_layers"}) {
    if (values.has(key)) values.ignore(key, "graph.isolated is true");
  }
}

void settle_cores(const Hardware& hardware, const WorkloadValues& values, Workload& workload) {
  read_tensor_parallel(hardware, values, workload);
  const std::int64_t each = std::max<std::int64_t>(1, workload.cores);
  if (workload.pipeline_stages * each <= hardware.cores()) return;
  throw InputError(values.origin("model.pipeline_stages"),
                   fmt::format("stages of {} need {} cores, and the hardware has {}", each,
                               workload.pipeline_stages * each, hardware.cores()),
                   "lower it or model.tensor_parallel, or raise hardware.cores");
}

}  // namespace vp_npu
