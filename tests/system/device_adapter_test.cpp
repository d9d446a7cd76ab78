// How a Device and the driver load and switch LoRA adapters.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "firmware/generate.h"
#include "tests/support/catch.hpp"
#include "tests/system/device_rig.hpp"
#include "tests/system/small_model.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"
#include "tests/unit/npu/npu_rig.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;

// Random values for the model of small_config, on q and down.
struct TestAdapter {
  std::uint64_t seed;
  std::int64_t rank;

  // With lora_alpha equal to the rank, the files hold these very rows.
  WeightSource rows() const {
    return [*this](const WeightRow& which, float* values) {
      std::fill_n(values, which.cols, 0.0F);
      if (which.name.back() == 'b' || which.row < rank)
        seeded_weights(seed)(
            {which.name, which.layer, which.row, which.name.back() == 'b' ? rank : which.cols},
            values);
    };
  }

  std::string write(const Workspace& here) const {
    Json header;
    std::string data;
    const auto add = [&](const std::string& stored, const std::string& name, std::int64_t layer,
                         std::int64_t count, std::int64_t cols) {
      const std::size_t begin = data.size();
      std::vector<float> values(cols);
      for (std::int64_t row = 0; row < count; ++row) {
        rows()({name, layer, row, cols}, values.data());
        for (const float value : values) data += checkpoints::raw(value);
      }
      header[fmt::format("base_model.model.model.layers.{}.{}.weight", layer, stored)] = {
          {"dtype", "F32"}, {"shape", {count, cols}}, {"data_offsets", {begin, data.size()}}};
    };
    for (std::int64_t layer = 0; layer < kDeviceLayers; ++layer) {
      add("self_attn.q_proj.lora_A", "q_lora_a", layer, rank, 64);
      add("self_attn.q_proj.lora_B", "q_lora_b", layer, 64, rank);
      add("mlp.down_proj.lora_A", "down_lora_a", layer, rank, 176);
      add("mlp.down_proj.lora_B", "down_lora_b", layer, 64, rank);
    }
    const std::string folder = fmt::format("lora{}", seed);
    const Json config{{"peft_type", "LORA"},
                      {"r", rank},
                      {"lora_alpha", rank},
                      {"target_modules", {"q_proj", "down_proj"}}};
    std::filesystem::create_directory(here.path() / folder);
    here.write(folder + "/adapter_config.json", config.dump());
    here.write(folder + "/adapter_model.safetensors",
               checkpoints::raw<std::uint64_t>(header.dump().size()) + header.dump() + data);
    return here.path() / folder;
  }
};

constexpr TestAdapter kFirst{1, 4};
constexpr TestAdapter kSecond{2, 3};
// Both matrices of q and of down, at rank 4 in fp32.
constexpr std::int64_t kAdapterBytes = kDeviceLayers * 4 * (64 + 64 + 176 + 64) * 4;

ModelConfig roomy_config(std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), {"model.lora.rank=4", R"(model.lora.targets=["q","down"])"});
  return small_config(settings);
}

Ids expected_with(const TestAdapter& adapter, const Ids& prompt, std::size_t count = 6) {
  return expected_tokens(roomy_config(), prompt, count, adapter.rows());
}

InferenceRequest request_with(const std::string& adapter, const Ids& prompt) {
  InferenceRequest request = request_of(prompt, 6);
  request.adapter = adapter;
  return request;
}

TEST_CASE("device: each request gets the tokens of its adapter alone, also in a batch") {
  const Workspace here;
  const Ids prompt = some_ids(9);
  const std::map<std::string, Ids> expected{{"", expected_tokens(roomy_config(), prompt, 6)},
                                            {"first", expected_with(kFirst, prompt)},
                                            {"second", expected_with(kSecond, prompt)}};
  REQUIRE(
      (expected.at("") != expected.at("first") && expected.at("first") != expected.at("second")));
  Device device;
  device.switch_model(roomy_config({"decode.batch=2"}));
  device.load_adapter("first", kFirst.write(here));
  device.load_adapter("second", kSecond.write(here));
  const std::vector<std::string> order{"second", "first", "first", "first", "", "second"};
  for (const std::string& name : order) {
    device.select_adapter(name);
    CHECK(device.infer(request_of(prompt, 6)).token_ids == expected.at(name));
    device.add_batch_request(request_with(name, prompt));
  }
  device.set_gpu_layers(1);
  device.process_batch();
  const std::vector<InferenceResult>& results = device.get_batch_results();
  for (std::size_t index = 0; index < order.size(); ++index)
    CHECK(results.at(index).token_ids == expected.at(order[index]));
  CHECK(results[2].ttft_ms < results[1].token_times_ms.front());  // these two decode together
}

TEST_CASE("device: a conversation is prefilled again when its adapter changes") {
  const Workspace here;
  Device device;
  device.switch_model(roomy_config());
  device.load_adapter("a", kFirst.write(here));
  device.enable_kv_cache(/*prefer_sram=*/true);
  Ids conversation;
  const auto cached_in_turn = [&](const std::string& name, const TestAdapter& adapter) {
    const Ids prompt = some_ids(3);
    const InferenceResult result = device.infer(request_with(name, prompt));
    CHECK(result.token_ids == expected_with(adapter, joined({conversation, prompt})));
    conversation = joined({conversation, prompt, result.token_ids});
    return result.cached_tokens;
  };
  cached_in_turn("a", kFirst);
  device.load_adapter("b", kSecond.write(here));
  CHECK(cached_in_turn("a", kFirst) == 9);
  CHECK(cached_in_turn("b", kSecond) == 0);
  CHECK(cached_in_turn("b", kSecond) == 27);
  // Other values under the same name, and at the same address.
  device.unload_adapter("b");
  device.load_adapter("b", kFirst.write(here));
  CHECK(cached_in_turn("b", kFirst) == 0);
}

TEST_CASE("device: loading and switching adapters writes none of the base weights") {
  static std::int64_t written = 0;
  static vp_npu_hooks inner;
  const Workspace here;
  const std::string first = kFirst.write(here);
  const std::string second = kSecond.write(here);
  NpuRig rig;
  rig.simulate([&] {
    vp_npu_hooks hooks = inner = rig.device.hooks;
    hooks.write_memory = [](void* context, std::uint64_t address, const std::uint8_t* bytes,
                            std::size_t length) {
      written += length;
      return inner.write_memory(context, address, bytes, length);
    };
    Device device(functional_hardware(), {hooks, 0x100000, 0x1000000});
    device.switch_model(roomy_config());
    CHECK(std::exchange(written, 0) > 30 * kAdapterBytes);
    device.load_adapter("first", first);
    device.load_adapter("second", second);
    CHECK(std::exchange(written, 0) == 2 * kAdapterBytes);
    for (const char* name : {"first", "second"}) device.infer(request_with(name, {1}));
    CHECK(written == 2 * (VP_NPU_PARAM_BYTES + 4));
  });
}

TEST_CASE("device: an adapter takes its bytes of time and memory, until it is unloaded") {
  const Workspace here;
  Device device(timing_hardware({"host.load_gbps=0.5"}));
  device.switch_model(roomy_config());
  const std::uint64_t before = device.free_memory_bytes();
  const std::string path = kFirst.write(here);
  std::filesystem::remove(path + "/adapter_model.safetensors");
  for (int load = 0; load < 2; ++load) {
    CHECK(device.load_adapter("a", path) == Approx(kAdapterBytes / 0.5e6).epsilon(0.05));
    CHECK(before - device.free_memory_bytes() == round_up(kAdapterBytes, 4096));
  }
  device.select_adapter("a");
  device.unload_adapter("a");
  CHECK((device.free_memory_bytes() == before && device.selected_adapter().empty()));
  device.load_adapter("a", path);
  device.switch_model(roomy_config());
  CHECK((device.free_memory_bytes() == before && device.adapters().empty()));
}

TEST_CASE("device: an adapter that the model has no room for is refused, with what would take it") {
  const Workspace here;
  const std::string path = kFirst.write(here);
  Device device;
  CHECK_THROWS_AS(device.load_adapter("a", path), DeviceError);
  for (const auto& [config, cause] :
       {std::pair{small_config(),
                  "without room for adapters; load the model with model.lora.rank=4"},
        {roomy_config({"model.lora.rank=3"}), "r = 4: the model was compiled for rank 3"},
        {roomy_config({R"(model.lora.targets=["q","v"])"}), R"(targets=["down","q","v"])"},
        {roomy_config({"model.ffn_dim=96"}),
         "0.mlp.down_proj.lora_A.weight: the shape is [4, 176]"}}) {
    device.switch_model(config);
    const std::string message = message_of<InputError>([&] { device.load_adapter("a", path); });
    CAPTURE(message);
    CHECK(contains(message, cause));
  }
  CHECK(device.adapters().empty());
  CHECK_THROWS_AS(device.select_adapter("a"), InputError);
  CHECK_THROWS_AS(device.unload_adapter("a"), InputError);
  CHECK(contains(message_of<InputError>([&] { device.infer(request_with("a", {1})); }),
                 R"(adapter = "a": no adapter)"));
}

TEST_CASE("driver: an adapter is copied to memory, and no other may go on from its cache") {
  NpuRig rig;
  rig.simulate([&] {
    const Bytes image{1, 2, 3};
    vp_npu_adapter first{};
    vp_npu_adapter second{};
    const auto load = [&](Address address, vp_npu_adapter& adapter) {
      return vp_npu_load_adapter(&rig.device, image.data(), image.size(), address, &adapter);
    };
    CHECK(load(NpuRig::kData, first) == VP_NPU_NO_MODEL);
    rig.write(VP_NPU_REG_CMD, VP_NPU_CMD_LOAD_MODEL);
    CHECK(load(NpuRig::kData + 8, first) == VP_NPU_BAD_ADAPTER);
    CHECK(load(NpuRig::kData, first) == VP_NPU_OK);
    CHECK(load(NpuRig::kData, second) == VP_NPU_OK);
    CHECK(rig.peek(NpuRig::kData, 3) == image);

    vp_npu_model model{};
    model.vocabulary = model.context_tokens = model.prefill_end = 8;
    const std::uint32_t token = 1;
    const auto check = [&](std::uint32_t position, vp_npu_adapter adapter, vp_npu_adapter cached) {
      const vp_npu_job job{&token, 1, 0, {}, position, adapter, cached};
      return vp_npu_check_job(&model, &job);
    };
    CHECK(check(2, first, first) == VP_NPU_OK);
    CHECK(check(0, second, first) == VP_NPU_OK);
    CHECK(check(2, second, first) == VP_NPU_STALE_CACHE);
    CHECK(check(2, {}, first) == VP_NPU_STALE_CACHE);
    model.adapter = NpuRig::kData;
    CHECK(check(2, {}, {}) == VP_NPU_STALE_CACHE);
  });
}

TEST_CASE("scenario: adapters are loaded, selected and named by requests") {
  const Workspace here;
  const Json steps = result_of(here, "scenario adapters --trace none")["steps"];
  CHECK(steps[1]["time_ms"].get<double>() < steps[0]["time_ms"].get<double>() / 50);
  CHECK(steps[4]["state"]["adapter"] == "summary");
  CHECK(steps[6]["requests"][0]["cached_tokens"] == 12);
  CHECK(steps[7]["requests"][0]["cached_tokens"] == 0);
  CHECK(steps[8]["state"]["adapters"] == Json{"reply"});
}

}  // namespace
}  // namespace vp_npu::test
