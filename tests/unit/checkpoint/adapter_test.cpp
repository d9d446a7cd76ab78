#include "tests/support/catch.hpp"
#include "tests/unit/checkpoint/checkpoint_files.hpp"

namespace vp_npu::test::checkpoints {
namespace {

std::string lora(const std::string& module, char matrix, int layer = 0) {
  return "base_model.model.model.layers." + std::to_string(layer) + "." + module + ".lora_" +
         matrix + ".weight";
}

Json adapter_config(const char* patch = "{}") {
  return patched(Json::parse(R"({"peft_type": "LORA", "r": 2, "lora_alpha": 6,
                                 "target_modules": ["down_proj", "q_proj"]})"),
                 Json::parse(patch));
}

Shapes adapter_shapes(Shapes more = {}) {
  more.merge(Shapes{{lora("self_attn.q_proj", 'A'), {2, 8}},
                    {lora("self_attn.q_proj", 'B'), {8, 2}},
                    {lora("mlp.down_proj", 'A'), {2, 6}},
                    {lora("mlp.down_proj", 'B'), {8, 2}}});
  return more;
}

class Files {
 public:
  explicit Files(const Json& adapter = adapter_config(), const Shapes& shapes = adapter_shapes()) {
    folder.write("model/config.json", llama_config().dump());
    folder.write("model/model.safetensors", safetensors(llama_shapes()));
    folder.write("lora/adapter_config.json", adapter.dump());
    if (!shapes.empty()) folder.write("lora/adapter_model.safetensors", safetensors(shapes));
  }

  Checkpoint open(const std::string& model = "model", const std::string& adapter = "lora") const {
    Checkpoint checkpoint = open_checkpoint(folder.path() / model);
    attach_adapter(checkpoint, folder.path() / adapter);
    return checkpoint;
  }

  // Of a model that has only this config.json.
  Checkpoint open_for_timing(const char* patch) const {
    folder.write("timing.json", patched(llama_config(), Json::parse(patch)).dump());
    return open("timing.json");
  }

  std::string refusal(const std::string& adapter = "lora") const {
    return message_of<InputError>([&] { open("model", adapter); });
  }

  Folder folder;
};

TEST_CASE("An adapter adds its settings, and rows with its scale and zeros around",
          "[checkpoint]") {
  const std::string path =
      GENERATE("lora", "lora/adapter_config.json", "lora/adapter_model.safetensors");
  const Checkpoint model = Files().open("model", path);
  CHECK(value_of(model, "model.lora.rank") == 2);
  CHECK(value_of(model, "model.lora.targets") == Json{"q", "down"});
  CHECK(row_of(model, "q", 1, 8) == counting(8, 8));
  CHECK(row_of(model, "down_lora_a", 1, 6) == counting(6, 6));
  CHECK(row_of(model, "down_lora_a", 2, 6) == Floats(6, 0));
  CHECK(row_of(model, "q_lora_b", 5, 4) == Floats{3 * 10, 3 * 11, 0, 0});
  CHECK(row_of(model, "k_lora_b", 1, 2) == Floats(2, 0));
  CHECK(contains(message_of<InputError>([&] { row_of(model, "q_lora_b", 0, 1); }), "has rank 2"));
}

TEST_CASE("An adapter's patterns give modules their own rank and scale", "[checkpoint]") {
  const Files files(adapter_config(R"({"use_rslora": true, "rank_pattern": {"proj": 9, "q_.*": 4},
                                       "alpha_pattern": {"0.self_attn.q_proj": 10}})"),
                    adapter_shapes({{lora("self_attn.q_proj", 'A'), {4, 8}},
                                    {lora("self_attn.q_proj", 'B'), {8, 4}}}));
  const Checkpoint model = files.open();
  CHECK(value_of(model, "model.lora.rank") == 4);
  CHECK(row_of(model, "q_lora_b", 1, 4) == counting(5 * 4, 4, 5));
  CHECK(row_of(model, "down_lora_b", 1, 4)[0] == Approx(2 * 6 / 1.41421356));
}

TEST_CASE("An adapter's configuration alone gives a timing run its settings", "[checkpoint]") {
  const auto targets = [](const char* adapter, const char* model = "{}") {
    const Checkpoint checkpoint = Files(adapter_config(adapter), {}).open_for_timing(model);
    CHECK(!checkpoint.weights);
    return value_of(checkpoint, "model.lora.targets");
  };
  CHECK(targets(R"({"target_modules": "all-linear", "exclude_modules": ["o_proj"]})") ==
        Json{"q", "k", "v", "gate", "up", "down"});
  CHECK(targets(R"({"target_modules": ".*\\.(k|up)_proj"})") == Json{"k", "up"});
  CHECK(targets(R"({"target_modules": ["qkv_proj"]})", R"({"model_type": "phi3"})") ==
        Json{"q", "k", "v"});
  CHECK(targets(R"({"target_modules": ["c_proj"]})", R"({"model_type": "gpt2"})") ==
        Json{"o", "down"});
  const auto refusal_of = [&](const char* adapter, const char* model) {
    return message_of<InputError>([&] { targets(adapter, model); });
  };
  CHECK(contains(refusal_of("{}", R"({"model_type": "gpt2"})"), "has none of these modules"));
  CHECK(contains(refusal_of("{}", R"({"model_type": "mixtral"})"), "or experts is not supported"));
  CHECK(contains(refusal_of(R"({"target_modules": ["lm_head"]})", "{}"), "the LM head"));
}

TEST_CASE("An adapter for a model of fewer layers is refused, unless it names its layers",
          "[checkpoint]") {
  const char* deeper = R"({"num_hidden_layers": 2})";
  CHECK(contains(message_of<InputError>([&] { Files().open_for_timing(deeper); }),
                 lora("self_attn.q_proj", 'A', 1) + ": the adapter targets"));
  CHECK_NOTHROW(Files(adapter_config(R"({"layers_to_transform": 0})")).open_for_timing(deeper));
}

TEST_CASE("Adapters for other models and of other kinds are refused by name", "[checkpoint]") {
  struct Case {
    const char* patch;
    Shapes more;
    std::string expected;
  };
  const std::string weights = "adapter_model.safetensors: ";
  const std::string down = lora("mlp.down_proj", 'A');
  const std::string deep = lora("mlp.down_proj", 'A', 1);
  for (const auto& [patch, more, expected] : std::vector<Case>{
           {"{}", {{down, {2, 7}}}, weights + down + ": the shape is [2, 7]"},
           {"{}", {{deep, {2, 6}}}, weights + deep + ": this is no LoRA matrix"},
           {"{}",
            {{"base_model.model.lm_head.lora_A.weight", {2, 8}}},
            "lora_A.weight: an adapter on"},
           {R"({"r": 4})", {}, "rank need [4, 8]"},
           {R"({"r": 0})", {}, "r = 0: expected"},
           {R"({"target_modules": ["c_attn"]})", {}, weights + down},
           {R"({"target_modules": []})", {}, "target_modules = []: it names no module"},
           {R"({"target_modules": "(q"})", {}, "cannot be read"},
           {R"({"use_dora": true})", {}, "adapter_config.json: use_dora = true: DoRA"},
           {R"({"modules_to_save": ["norm"]})", {}, "modules_to_save"},
           {R"({"bias": "all"})", {}, "a trained bias"},
           {R"({"lora_bias": true})", {}, "a trained bias"},
           {R"({"init_lora_weights": "pissa"})", {}, "change the base weights"},
           {R"({"peft_type": "IA3"})", {}, R"(peft_type = "IA3")"}}) {
    const std::string message = Files(adapter_config(patch), adapter_shapes(more)).refusal();
    INFO(message);
    CHECK(contains(message, expected));
  }
}

TEST_CASE("An adapter's missing or pickled files are named", "[checkpoint]") {
  const Files files(adapter_config(), {});
  CHECK(contains(files.refusal(), "adapter_model.safetensors: the adapter's weights are missing"));
  CHECK(contains(files.refusal("model"), "adapter_config.json: the adapter's configuration is"));
  CHECK(contains(files.refusal("none"), "no such file or folder"));
  CHECK(contains(refusal(files.folder.path() / "lora"), "holds an adapter"));
  files.folder.write("lora/adapter_model.bin", "PK");
  CHECK(contains(files.refusal(), "adapter_model.bin: PyTorch's pickled"));
  CHECK(contains(files.refusal("lora/adapter_model.bin"), "pickled"));
}

}  // namespace
}  // namespace vp_npu::test::checkpoints
