// What another runtime would find in DRAM, at the places that the memory map gives.
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "compiler/artefacts/driver_view.hpp"
#include "compiler/artefacts/ready_context.hpp"
#include "models/npu/builtin_models.hpp"
#include "platform/soc/context_memory.hpp"
#include "platform/soc/soc.hpp"
#include "tests/support/catch.hpp"
#include "tests/system/small_model.hpp"
#include "tests/system/trial.hpp"

namespace vp_npu::test {
namespace {

using Json = nlohmann::json;
using Tokens = std::vector<std::uint32_t>;

constexpr std::int64_t kContext = 512, kCacheHeads = 2, kCacheHeadDim = 16;

// Launches the streams in any order, and keeps an image of the DRAM after each.
class Conversation {
 public:
  Tokens tokens;
  std::vector<Bytes> images;

  explicit Conversation(const Configuration& configuration)
      : ready_(compile_context(configuration, {}, registry_.cost_model(configuration.hardware))),
        soc_("soc", configuration.hardware, registry_) {}

  void run(const std::function<void()>& launches) {
    soc_.host().run([&] {
      const vp_npu_hooks hooks = soc_.host().driver_hooks();
      vp_npu_open(&device_, &hooks);
      ready_.write_weights([&](std::int64_t at, const std::uint8_t* bytes, std::int64_t length) {
        Bytes piece(bytes, bytes + length);
        memory_.write(RegionId::kWeights, at, piece);
      });
      launches();
    });
  }

  void prefill(std::uint32_t count) {
    vp_npu_request request =
        driver_request(ready_.context, ready_.configuration.workload, kDramBase, {});
    request.position = tokens.size();
    request.prompt_tokens = count;
    for (std::uint32_t token = 0; token < count; ++token) tokens.push_back(3 * token + 1);
    vp_npu_prepare(&device_, parameters(), &request, &tokens[request.position]);
    launch(ready_.context.phases[0]);
  }

  void decode() { launch(ready_.context.phases[1]); }

 private:
  Address parameters() const { return memory_.address_of(RegionId::kParameters); }

  void launch(const CompiledPhase& phase) {
    vp_npu_program program{};
    vp_npu_load(&device_, phase.stream.data(), phase.stream.size(), kDramBase + phase.stream_offset,
                phase.name.c_str(), &program);
    vp_npu_launch(&device_, &program, parameters());
    const auto collect = [](void* all, std::uint32_t token) {
      static_cast<Tokens*>(all)->push_back(token);
    };
    if (vp_npu_wait(&device_, collect, &tokens) == VP_NPU_OK)
      images.push_back(memory_.read(RegionId::kParameters, 0, ready_.context.dram.bytes()));
  }

  Registry registry_ = builtin_models();
  ReadyContext ready_;
  Soc soc_;
  ContextMemory memory_{soc_, ready_.context};
  vp_npu_device device_{};
};

template <class Element, class Storage>
Element element(const Storage& bytes, std::int64_t offset, std::int64_t index) {
  Element value;
  std::memcpy(&value, &bytes.at(offset + index * sizeof value), sizeof value);
  return value;
}

Json tensor_of(const Json& map, const std::string& name, const std::string& phase = "") {
  for (const Json& tensor : map["io_tensors"]) {
    if (tensor["name"] == name && tensor.value("phase", "") == phase) return tensor;
  }
  return {};
}

// `dumped` is the static layout's .npy of all `total` positions, of which `valid` are in the image.
std::int64_t wrong_elements(const Bytes& image, const Json& tensor, std::int64_t layer_offset,
                            const std::string& dumped, std::int64_t total, std::int64_t valid) {
  const bool transposed = tensor["name"] == "k_cache";
  const std::int64_t pitch = tensor["shape"][2];
  const std::int64_t header = dumped.size() - total * kCacheHeads * kCacheHeadDim * sizeof(float);
  std::int64_t wrong = 0;
  for (std::int64_t index = 0; index < valid * kCacheHeads * kCacheHeadDim; ++index) {
    const std::int64_t position = index / (kCacheHeads * kCacheHeadDim);
    const std::int64_t col = index % kCacheHeadDim;
    const std::int64_t head =
        tensor["offset"].get<std::int64_t>() + layer_offset +
        index / kCacheHeadDim % kCacheHeads * tensor["strides"][0].get<std::int64_t>();
    const auto stored =
        element<float>(image, head, transposed ? col * pitch + position : position * pitch + col);
    wrong += std::abs(stored - element<float>(dumped, header, index)) < 1e-3 ? 0 : 1;
  }
  return wrong;
}

std::int64_t wrong_mask_entries(const Bytes& image, const Json& mask, std::int64_t cached) {
  const std::int64_t rows = mask["shape"][0];
  std::int64_t wrong = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t col = 0; col < kContext; ++col) {
      const std::int64_t in_chunk = col - (kContext - rows);
      const bool attends = in_chunk < 0 ? col < cached : in_chunk <= row;
      const auto stored = element<std::uint16_t>(image, mask["offset"], row * kContext + col);
      wrong += stored == (attends ? 65535 : 0) ? 0 : 1;
    }
  }
  return wrong;
}

void check_conversation(const std::string& hardware) {
  const Configuration configuration =
      configuration_of({{"memory.kv_cache_layout=smart_mask", "memory.context_len=512",
                         "prefill.chunk_tokens=32", "prefill.max_seq_len=64",
                         "decode.max_new_tokens=2", "model.tensor_parallel=true", hardware}});
  Conversation conversation(configuration);
  conversation.run([&] {
    conversation.prefill(40);
    conversation.decode();
    conversation.decode();
    conversation.prefill(3);
    conversation.decode();
  });
  REQUIRE(conversation.images.size() == 5);

  const Workspace here;
  here.write("w.json", configuration.resolved_workload);
  result_of(here, "compile --workload w.json --out masked --set " + hardware);
  result_of(here, fmt::format("--workload w.json --out static --dump step=0,layer=1,k_cache,v_cache"
                              " --set memory.kv_cache_layout=static --prompt-ids {}",
                              fmt::join(conversation.tokens, ",")));
  const Json map = here.json("masked/memory_map.json");
  CHECK(tensor_of(map, "k_cache", "prefill")["shape"] == Json{kCacheHeads, kCacheHeadDim, 480});
  CHECK(tensor_of(map, "k_cache", "decode")["shape"] == Json{kCacheHeads, kCacheHeadDim, 511});
  CHECK(tensor_of(map, "v_cache", "prefill")["shape"] == Json{kCacheHeads, 480, kCacheHeadDim});
  CHECK(tensor_of(map, "attention_mask", "prefill")["shape"] == Json{32, kContext});
  CHECK(tensor_of(map, "attention_mask", "decode")["shape"] == Json{1, kContext});

  struct Launch {
    const char* phase;
    std::int64_t before_last_pass, after;  // positions in the cache
  };
  auto image = conversation.images.begin();
  for (const Launch& launch :
       {Launch{"prefill", 32, 40}, Launch{"decode", 41, 42}, Launch{"decode", 43, 44},
        Launch{"prefill", 44, 47}, Launch{"decode", 48, 49}}) {
    CAPTURE(launch.phase, launch.after);
    for (const std::string name : {"k_cache", "v_cache"}) {
      CHECK(wrong_elements(
                *image, tensor_of(map, name, launch.phase), map["kv_cache"]["layer_stride"],
                here.read("static/dump/step0.layer1." + name + ".npy"), 49, launch.after) == 0);
    }
    const Json values = tensor_of(map, "v_cache", launch.phase);
    CHECK(element<float>(*image, values["offset"], launch.after * kCacheHeadDim) ==
          0);  // no padding
    CHECK(wrong_mask_entries(*image++, tensor_of(map, "attention_mask", launch.phase),
                             launch.before_last_pass) == 0);
  }
}

TEST_CASE("smart_mask's keys have a pitch of 480 or 511 through any order of launches") {
  check_conversation("hardware.cores=2");
}

TEST_CASE("smart_mask's keys move in place through an SRAM that holds few of them") {
  check_conversation("hardware.sram.size_kb=8");
}

TEST_CASE("the shipped smart_mask workload's memory map has its types and scales") {
  const Workspace here;
  result_of(here, "compile --workload llama-3.2-1b-smart-mask --out built");
  const Json map = here.json("built/memory_map.json");
  CHECK(tensor_of(map, "logits")["type"] == "uint16");
  CHECK(tensor_of(map, "logits")["quantisation"] == Json{{"scale", 1.0 / 512}, {"offset", -32768}});
  const Json keys = tensor_of(map, "k_cache", "prefill");
  CHECK(keys["type"] == "int8");
  CHECK(keys["shape"] == Json{8, 64, 480});
  CHECK(keys["quantisation"]["scales_offset"] == 64 * 511);
}

}  // namespace
}  // namespace vp_npu::test
