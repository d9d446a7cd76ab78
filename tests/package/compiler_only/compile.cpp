// usage: compile WORKLOAD FOLDER [KEY=VALUE]...
#include <iostream>
#include <vp_npu/compiler.hpp>
#include <vp_npu/context.hpp>

int main(int argc, char** argv) {
  try {
    vp_npu::CompileOptions options;
    options.workload = argv[1];
    options.settings.assign(argv + 3, argv + argc);
    vp_npu::compile_to_folder(options, argv[2]);
    return vp_npu::CompiledContext(argv[2]).request(0).phases().empty() ? 1 : 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
