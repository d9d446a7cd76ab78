#include <array>
#include <functional>
#include <nlohmann/json.hpp>
#include <tlm_utils/simple_initiator_socket.h>

#include "include/vp_npu/compiler.hpp"
#include "include/vp_npu/context.hpp"
#include "include/vp_npu/dram.hpp"
#include "include/vp_npu/npu.hpp"
#include "include/vp_npu/traces.hpp"
#include "models/arch/builtin/descriptions.hpp"
#include "models/common/plain_access.hpp"
#include "models/dram/dram_models.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/file_size_limit.hpp"
#include "tests/system/workspace.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

template <class Action>
bool refuses(const Action& action, const std::string& words) {
  const std::string message = message_of<InputError>(action);
  UNSCOPED_INFO(message);
  return contains(message, words);
}

Json keys_of(const HardwareDescription& hardware) {
  return Json::parse(hardware.json());
}

struct Requester : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<Requester> socket{"socket"};
  explicit Requester(const sc_core::sc_module_name& name) : sc_module(name) {}
};

// Runs a request's launches by polling, with no firmware around the driver.
struct PolledNpu {
  explicit PolledNpu(const HardwareDescription& hardware)
      : npu("npu", hardware), dram("dram", hardware) {
    host.socket.bind(npu.regs);
    npu.mem.bind(dram.port);
    npu.irq.bind(irq);
  }

  std::uint32_t access(Direction direction, std::uint32_t offset, std::uint32_t value) {
    timed_access(*host.socket[0], direction, offset, reinterpret_cast<std::uint8_t*>(&value), 4);
    return value;
  }

  static PolledNpu& of(void* self) { return *static_cast<PolledNpu*>(self); }

  void infer(const Request& request, std::uint64_t weights_offset = 0) {
    const vp_npu_hooks hooks{
        this, [](void* self, auto offset) { return of(self).access(Direction::kRead, offset, 0); },
        [](void* self, auto offset, auto value) {
          of(self).access(Direction::kWrite, offset, value);
        },
        [](void* self, auto... arguments) { return of(self).dram.poke(arguments...), true; },
        [](void* /*self*/) { sc_core::wait(1, sc_core::SC_US); }};
    sc_core::sc_spawn([&] {
      vp_npu_device device{};
      vp_npu_request arguments = request.for_driver();
      arguments.weights += weights_offset;
      vp_npu_open(&device, &hooks);
      vp_npu_prepare(&device, request.parameters(), &arguments, request.prompt().data());
      for (const auto& [entry, bytes, address] : request.phases()) {
        vp_npu_program program{};
        vp_npu_load(&device, bytes.data(), bytes.size(), address, entry.c_str(), &program);
        vp_npu_launch(&device, &program, request.parameters());
        vp_npu_wait(
            &device, [](void* /*user*/, std::uint32_t /*token*/) {}, nullptr);
      }
    });
    sc_core::sc_start();
  }

  Npu npu;
  DramModule dram;
  Requester host{"host"};
  sc_core::sc_signal<bool> irq{"irq"};
};

}  // namespace

TEST_CASE("an embedded NPU's transport is lt unless its user gives one") {
  const Workspace space;
  space.write("wide.json", R"({"extends": "mobile", "mac": {"rows": 128}})");
  space.write("at.json", R"({"transport": "at"})");
  CHECK(keys_of(HardwareDescription::load())["transport"] == "lt");
  CHECK(keys_of(HardwareDescription::load("mobile", {{"transport=tile"}}))["transport"] == "tile");
  CHECK(keys_of(HardwareDescription::load(space.path() / "at.json"))["transport"] == "at");
  CHECK(keys_of(HardwareDescription::parse(R"({"transport": "tile"})"))["transport"] == "tile");

  const Json text{{"extends", (space.path() / "wide.json").string()}, {"clock_mhz", 500}};
  const Json keys = keys_of(HardwareDescription::parse(text.dump(), {{"hardware.mac.cols=16"}}));
  CHECK(keys["transport"] == "lt");
  CHECK(keys["mac"]["rows"] == 128);
  CHECK(keys["mac"]["cols"] == 16);
  CHECK(keys["clock_mhz"] == 500);

  CHECK(refuses([] { HardwareDescription::load("mobil"); }, "mobile"));
  CHECK(refuses([] { HardwareDescription::load("mobile", {{"mac.row=1"}}); }, "mac.rows"));
}

TEST_CASE("the compiler knows every built-in model without SystemC") {
  const auto names = [](const Catalogue& catalogue) {
    std::vector<std::pair<Role, std::string>> all;
    for (const ModelInfo& model : catalogue) all.emplace_back(model.role, model.name);
    return all;
  };
  CHECK((names(builtin_catalogue()) == names(builtin_models().catalogue())));
}

TEST_CASE("the DRAM model works alone, also as one from a registry") {
  Registry registry = builtin_models();
  Implementation own = fixed_latency_dram();
  own.info.name = "own";
  registry.add(own);
  DramModule dram("dram",
                  HardwareDescription::load(
                      "mobile", {{"dram.model=own", "dram.latency_ns=100"}, false, &registry}));
  Requester requester("requester");
  requester.socket.bind(dram.port);
  std::array<std::uint8_t, 4096> written{1, 2, 3}, read{}, peeked{};
  dram.poke(8192, written.data(), written.size());
  sc_core::sc_spawn([&] {
    timed_access(*requester.socket[0], Direction::kRead, 8192, read.data(), read.size());
  });
  sc_core::sc_start();
  dram.peek(8192, peeked.data(), peeked.size());

  CHECK(read == written);
  CHECK(peeked == written);
  // 64 bits at 4266 MT/s.
  CHECK(sc_core::sc_time_stamp().to_seconds() * 1e9 ==
        Approx(100 + 4096 / (8 * 4.266)).epsilon(1e-3));
  CHECK(dram.size_bytes() == 16ULL << 30);
  CHECK_THROWS_AS(dram.poke(dram.size_bytes() - 1, written.data(), 2), std::out_of_range);
}

TEST_CASE("a compiled context refuses what it cannot run") {
  const Workspace space;
  const std::filesystem::path folder = space.path() / "tiny";
  compile_to_folder({"tiny.json"}, folder);
  const CompiledContext context(folder);
  CHECK(refuses([&] { context.request(100); }, "multiple of 4096"));
  CHECK(refuses([&] { context.request(0, {{1, 256}}); }, "use ids below 256"));
  CHECK(refuses([&] { context.request(0, {std::vector<std::uint32_t>(33)}); }, "32"));
  CHECK(refuses([&] { context.request(0, {{}, 1000}); }, "decode.max_new_tokens"));
  CHECK(refuses([&] { context.request(0, {{}, {}, {"model.num_layers=1"}}); }, "another value"));
  CHECK(context.request(0, {{}, 0}).phases().size() == 1);
  CHECK(refuses([&] { CompiledContext(space.path() / "none"); }, "context.json"));

  compile_to_folder({"tinyllama.json", "", "", {"model.num_layers=1"}}, folder);
  const auto small = HardwareDescription::load("mobile", {{"dram.capacity_gb=0.001"}});
  const auto functional = HardwareDescription::load("mobile", {{}, true});
  CHECK_FALSE(CompiledContext(folder).has_weights());
  CHECK(refuses([&] { CompiledContext(folder, small); }, "capacity_gb"));
  CHECK(refuses([&] { CompiledContext(folder, functional); }, "no weights"));

  space.write("context.json", "somebody else's");
  CHECK(refuses([&] { compile_to_folder({"tiny.json"}, space.path()); }, "context.json"));
  CHECK(space.read("context.json") == "somebody else's");
}

TEST_CASE("the library's writers leave earlier files whole on a full disk") {
  const Workspace space;
  const std::filesystem::path folder = space.path() / "o";
  PolledNpu soc(HardwareDescription::load());
  const Recorder recorder(soc.npu);
  const std::vector<std::function<void()>> writers{
      [&] { compile_to_folder({"tiny.json"}, folder); },
      [&] { recorder.write_result(folder / "result.json"); },
      [&] { recorder.write_report(folder / "report.html"); }};
  for (const auto& write : writers) write();
  const auto state = [&] { return space.shell("cd o && ls -A && cksum *").out; };
  const std::string before = state();
  for (const auto& write : writers) {
    CHECK(contains(message_without_room<InputError>(100, write), "cannot write: File too large"));
    CHECK(state() == before);
  }
  CHECK(contains(message_of<InputError>([&] { recorder.write_result("/dev/full"); }),
                 "/dev/full: cannot write: No space left on device; free some space"));
}

TEST_CASE("a loaded context gives the same tokens whatever the memory held") {
  const Workspace space;
  const auto hardware = HardwareDescription::load("mobile", {{}, true});
  compile_to_folder({"tiny.json", "", "", {"memory.kv_cache_layout=smart_mask"}}, space.path());
  const CompiledContext context(space.path(), hardware);
  PolledNpu soc(hardware);
  const Recorder recorder(soc.npu);
  const auto output_on = [&](std::uint8_t filling) {
    const std::vector<std::uint8_t> bytes(context.size_bytes(), filling);
    soc.dram.poke(0, bytes.data(), bytes.size());
    context.load(0, [&](auto... arguments) { soc.dram.poke(arguments...); });
    soc.infer(context.request(0));
    return Json::parse(recorder.result_json())["output"]["token_ids"];
  };
  const Json on_zeros = output_on(0);
  CHECK(on_zeros.size() == 8);
  CHECK(output_on(0xFF) == on_zeros);  // NaN in every format
}

TEST_CASE("a recorder says why a launch faulted") {
  const Workspace space;
  const auto hardware = HardwareDescription::load();
  compile_to_folder({"tiny.json"}, hardware, space.path());
  const CompiledContext context(space.path(), hardware);
  PolledNpu soc(hardware);
  const Recorder recorder(soc.npu);
  soc.infer(context.request(0), /*weights_offset=*/soc.dram.size_bytes());
  CHECK(contains(recorder.result_json(), "TLM_ADDRESS_ERROR_RESPONSE"));
}

TEST_CASE("the registers refuse what they cannot serve, and take a payload's default width") {
  PolledNpu soc(HardwareDescription::load());
  std::array<std::uint8_t, 8> bytes{};
  using Payload = tlm::tlm_generic_payload;
  const auto response_to = [&](const std::function<void(Payload&)>& change) {
    Payload payload;
    payload.set_read();
    payload.set_address(VP_NPU_REG_ID);
    payload.set_data_ptr(bytes.data());
    payload.set_data_length(4);
    change(payload);
    sc_core::sc_time delay;
    soc.host.socket->b_transport(payload, delay);
    return payload.get_response_status();
  };
  std::vector<tlm::tlm_response_status> responses;
  sc_core::sc_spawn([&] {
    responses = {response_to([](Payload& /*unchanged*/) {}),
                 response_to([](Payload& payload) { payload.set_streaming_width(2); }),
                 response_to([](Payload& payload) { payload.set_data_length(8); }),
                 response_to([&](Payload& payload) { payload.set_byte_enable_ptr(bytes.data()); }),
                 response_to([](Payload& payload) { payload.set_data_ptr(nullptr); }),
                 response_to([](Payload& payload) { payload.set_address(2); }),
                 response_to([](Payload& payload) { payload.set_write(); })};
  });
  sc_core::sc_start();
  CHECK(responses == std::vector{tlm::TLM_OK_RESPONSE, tlm::TLM_BURST_ERROR_RESPONSE,
                                 tlm::TLM_BURST_ERROR_RESPONSE, tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE,
                                 tlm::TLM_GENERIC_ERROR_RESPONSE, tlm::TLM_ADDRESS_ERROR_RESPONSE,
                                 tlm::TLM_COMMAND_ERROR_RESPONSE});
}

TEST_CASE("a recorder reports the latest inference, and says when DMI was used") {
  const Workspace space;
  const auto hardware = HardwareDescription::load(
      "mobile", {{"dram.model=fixed", "dram.dmi=true", "mac.rows=16"}, true});
  compile_to_folder({"tiny.json"}, hardware, space.path());
  const CompiledContext context(space.path());
  CHECK(Json::parse(context.hardware_json())["mac"]["rows"] == 16);
  PolledNpu soc(hardware);
  Recorder recorder(soc.npu);
  context.load(0, [&](auto... arguments) { soc.dram.poke(arguments...); });
  CHECK_THROWS_AS(recorder.figure("/phases/decode/tokens"), std::out_of_range);

  const Request request = context.request(0, {{7, 8, 9}, 5});
  recorder.start_inference(request);
  soc.infer(request);
  const Json first = Json::parse(recorder.result_json());
  CHECK(first["phases"]["prefill"]["tokens"] == 3);
  CHECK(first["output"]["token_ids"].size() == 5);
  CHECK(contains(first["notices"].dump(), "DMI"));

  // As when firmware on a simulated CPU launches, and nobody tells the recorder.
  soc.infer(context.request(0, {{7, 8, 9}, 2}));
  const Json second = Json::parse(recorder.result_json());
  CHECK(recorder.figure("/phases/decode/tokens") == 2);
  CHECK(second["phases"]["prefill"]["macs"] == first["phases"]["prefill"]["macs"]);
  CHECK(second["phases"]["prefill"]["tokens"].is_null());
  CHECK_FALSE(second.contains("workload"));
  CHECK_THROWS_AS(Recorder(soc.npu), std::logic_error);
}

}  // namespace vp_npu::test
