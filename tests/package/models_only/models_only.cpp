#include <memory>
#include <vp_npu/dram.hpp>
#include <vp_npu/monitor.hpp>
#include <vp_npu/npu.hpp>

std::unique_ptr<sc_core::sc_module> make_module(bool is_npu) {
  const auto hardware = vp_npu::HardwareDescription::load();
  if (is_npu) return std::make_unique<vp_npu::Npu>("npu", hardware);
  return std::make_unique<vp_npu::DramModule>("dram", hardware);
}

std::unique_ptr<sc_core::sc_module> make_monitor() {
  return std::make_unique<vp_npu::ProtocolMonitor>("monitor");
}
