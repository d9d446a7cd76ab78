#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "models/arch/builtin/descriptions.hpp"
#include "models/arch/result_format.hpp"
#include "models/dram/timing/replay.hpp"
#include "platform/cli/console.hpp"
#include "platform/cli/dram/transfer_list.hpp"
#include "platform/cli/files/earlier_output.hpp"
#include "platform/cli/files/output_folder.hpp"
#include "platform/cli/result.hpp"
#include "platform/cli/subcommands.hpp"
#include "platform/cli/text_layout.hpp"

namespace vp_npu {
namespace {

std::string summary_of(const Hardware& hardware, const ReplayResult& replayed,
                       std::int64_t transfers) {
  const Parameters& dram = hardware[Role::kDram].parameters;
  return fmt::format("{} x {} ({:.1f} GB/s peak), {}, bank hash {}, {} refresh\n",
                     dram.integer("channels"), dram.text("device"), hardware.peak_dram_gbps(),
                     dram.text("address_mapping"), dram.flag("bank_hash") ? "on" : "off",
                     dram.text("refresh")) +
         table_text({{"time_ns", fmt::format("{:.3f}", replayed.time_ns),
                      "from closed banks to the last data"},
                     {"efficiency", fmt::format("{:.5f}", replayed.efficiency),
                      "useful bytes over what the peak moves in that time"},
                     {"transfers", std::to_string(transfers), ""},
                     {"bytes", std::to_string(replayed.bytes), "useful ones"},
                     {"bursts", std::to_string(replayed.bursts), "of 32 bytes"},
                     {"activates", std::to_string(replayed.activates), "rows opened"}},
                    "lrl");
}

}  // namespace

void drive_dram(const Options& options) {
  if (options.transfers.empty())
    throw InputError({"dram"}, "there is no list of transfers", "add --transfers FILE");
  ConfigurationRequest request = options.request;
  request.workload = (request.shipped / "gemm.json").string();  // only its hardware is used
  const Configuration configuration = load_configuration(request, builtin_catalogue());
  const Hardware& hardware = configuration.hardware;
  if (hardware[Role::kDram].model != describe_lpddr_dram().info.name) {
    throw InputError(hardware.origins.at("dram.model"), "`dram` drives only the banked model",
                     "use --set hardware.dram.model=banked");
  }

  Replay replay(dram_config(hardware[Role::kDram].parameters));
  std::int64_t transfers = 0;
  read_transfer_list(options.transfers, hardware.dram_bytes(),
                     [&](Direction direction, const Region& region) {
                       replay.offer(direction, region);
                       ++transfers;
                     });
  const ReplayResult replayed = replay.finish();

  Result result{{"format", kResultFormat},
                {"dram", Result::parse(configuration.resolved_hardware)["dram"]},
                {"peak_dram_gbps", hardware.peak_dram_gbps()},
                {"time_ns", replayed.time_ns},
                {"efficiency", replayed.efficiency},
                {"transfers", transfers},
                {"bytes", replayed.bytes},
                {"bursts", replayed.bursts},
                {"activates", replayed.activates}};
  add_host_usage(result);
  if (!options.out.empty()) {
    OutputFolder files(options.out);
    retire_result(files);
    files.write(kResultFile, [&](std::ostream& out) { out << result_text(result); });
    files.commit();
  }
  print_output(options.json ? result_text(result) : summary_of(hardware, replayed, transfers));
}

}  // namespace vp_npu
