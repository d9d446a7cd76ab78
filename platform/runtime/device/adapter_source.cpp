#include "platform/runtime/device/adapter_source.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "compiler/checkpoint/adapter.hpp"
#include "compiler/weights/adapter_image.hpp"

namespace vp_npu {
namespace {

void check_room(const Adapter& adapter, const Lora& room) {
  std::set<std::string> targets = room.targets;
  targets.insert(adapter.targets.begin(), adapter.targets.end());
  const std::string remedy =
      fmt::format("load the model with model.lora.rank={} and model.lora.targets={}",
                  std::max(adapter.rank, room.rank), json_list({targets.begin(), targets.end()}));
  if (room.rank == 0)
    throw InputError({adapter.rank_origin.source},
                     "the model was compiled without room for adapters", remedy);
  if (adapter.rank > room.rank)
    throw InputError(adapter.rank_origin,
                     fmt::format("the model was compiled for rank {}", room.rank), remedy);
  if (targets != room.targets) {
    throw InputError(adapter.targets_origin,
                     fmt::format("the model was compiled for adapters on {} only",
                                 fmt::join(room.targets, ", ")),
                     remedy);
  }
}

}  // namespace

OpenedAdapter open_adapter(const std::string& path, const OpenedModel& model,
                           const Hardware& hardware) {
  const Settings keys = parse_settings(model.ready.configuration.resolved_workload,
                                       model.config.model_path, Layer::kModel);
  const Adapter adapter = read_adapter(path, keys, hardware.moves_data);
  check_room(adapter, model.workload().lora);
  // The image is laid out for the hardware that the streams were compiled for.
  const Hardware& target = model.ready.configuration.hardware;
  OpenedAdapter opened{path, adapter_bytes(model.workload(), target)};
  if (!hardware.moves_data) return opened;
  opened.write_image = [workload = model.workload(), target, source = adapter.weights](
                           const ByteSink& sink) { write_adapter(workload, target, source, sink); };
  return opened;
}

}  // namespace vp_npu
