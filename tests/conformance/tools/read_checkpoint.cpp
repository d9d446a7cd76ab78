// read_checkpoint PATH          prints what the checkpoint says of its model, as JSON
// read_checkpoint PATH --rows   writes weights as fp32, for each NAME LAYER ROWS COLS on its input
#include <iostream>
#include <nlohmann/json.hpp>

#include "compiler/checkpoint/checkpoint.hpp"

namespace {

using Json = nlohmann::json;

void print_description(const vp_npu::Checkpoint& checkpoint) {
  Json settings;
  for (const vp_npu::Setting& setting : checkpoint.settings) {
    if (!setting.value) continue;
    std::visit([&](const auto& value) { settings[setting.key] = value; }, *setting.value);
  }
  const Json description{{"name", checkpoint.name},
                         {"settings", settings},
                         {"stop_tokens", checkpoint.stop_tokens},
                         {"notices", checkpoint.notices},
                         {"has_weights", static_cast<bool>(checkpoint.weights)}};
  std::cout << description.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

void write_rows(const vp_npu::Checkpoint& checkpoint) {
  std::string name;
  std::int64_t layer = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  while (std::cin >> name >> layer >> rows >> cols) {
    std::vector<float> values(cols);
    for (std::int64_t row = 0; row < rows; ++row) {
      checkpoint.weights({name, layer, row, cols}, values.data());
      std::cout.write(reinterpret_cast<const char*>(values.data()), cols * sizeof(float));
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const vp_npu::Checkpoint checkpoint = vp_npu::open_checkpoint(arguments.at(0));
  if (arguments.back() == "--rows") {
    write_rows(checkpoint);
  } else {
    print_description(checkpoint);
  }
  return 0;
} catch (const vp_npu::InputError& error) {
  std::cerr << error.what() << '\n';
  return 2;
} catch (const std::exception& error) {
  std::cerr << "internal error: " << error.what() << '\n';
  return 1;
}
