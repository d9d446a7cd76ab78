#include "models/npu/launch_state.hpp"

#include <utility>

#include "models/arch/fault.hpp"

namespace vp_npu {

LaunchState::LaunchState() {
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.dont_initialize();
  options.set_sensitivity(&bark_);
  sc_core::sc_spawn(
      [this] {
        stop_with_fault(VP_NPU_FAULT_WATCHDOG,
                        "the watchdog saw no token, call or end for " + watchdog_time_.to_string());
      },
      "watchdog", &options);
}

LaunchRequest LaunchState::await_doorbell() {
  while (!rung_) sc_core::wait(changed);
  stage_ = Stage::kRunning;
  feed_watchdog();
  return *std::exchange(rung_, std::nullopt);
}

// The watchdog rests while the host holds the device back.
template <class Condition>
bool LaunchState::await_host(Condition is_met) {
  bark_.cancel();
  while (stage_ == Stage::kRunning && !is_met()) sc_core::wait(changed);
  if (stage_ != Stage::kRunning) return false;
  feed_watchdog();
  return true;
}

bool LaunchState::write_token(std::uint32_t token) {
  if (!await_host([this] { return tokens_.size() < VP_NPU_TOKEN_FIFO_DEPTH; })) return false;
  tokens_.push_back(token);
  changed.notify(sc_core::SC_ZERO_TIME);
  return true;
}

bool LaunchState::call(std::uint32_t service) {
  const auto is_free = [this] { return !call_; };
  if (!await_host(is_free)) return false;  // another core may be calling
  call_ = service;
  changed.notify(sc_core::SC_ZERO_TIME);
  const std::uint64_t before = resumes_;
  return await_host([&] { return resumes_ != before; });
}

sc_core::sc_time LaunchState::set_operating_point(const PowerSetting& setting) {
  if (!power_control) throw DeviceFault(VP_NPU_FAULT_BAD_COMMAND, "this NPU's clock is fixed");
  return power_control(setting);
}

void LaunchState::finish(const std::optional<FaultReport>& fault) {
  if (power_control) power_control({});
  bark_.cancel();
  const Stage stage = std::exchange(stage_, Stage::kNone);
  if (stage != Stage::kCancelled) end(stage == Stage::kFaulting ? last_fault_ : fault);
}

void LaunchState::on_reset(std::function<void()> cancel) {
  cancels_.push_back(std::move(cancel));
}

void LaunchState::ring(const LaunchRequest& request, const sc_core::sc_time& watchdog) {
  status_ = VP_NPU_STATUS_BUSY;
  rung_ = request;
  watchdog_time_ = watchdog;
  last_fault_.reset();
}

// A running launch stays busy until its commands have ended.
void LaunchState::stop_with_fault(vp_npu_fault code, std::string detail) {
  if (stage_ == Stage::kFaulting) return;
  last_fault_ = {code, 0, std::move(detail)};
  if (stage_ == Stage::kRunning) return interrupt_processor(Stage::kFaulting);
  rung_.reset();
  end(last_fault_);
}

void LaunchState::reset() {
  status_ = latched_ = 0;
  tokens_.clear();
  rung_.reset();
  if (stage_ != Stage::kNone) interrupt_processor(Stage::kCancelled);
}

void LaunchState::resume() {
  if (std::exchange(call_, std::nullopt)) ++resumes_;
}

void LaunchState::acknowledge(std::uint32_t causes) {
  latched_ &= ~causes;
}

std::optional<std::uint32_t> LaunchState::take_token() {
  if (tokens_.empty()) return std::nullopt;
  const std::uint32_t token = tokens_.front();
  tokens_.pop_front();
  return token;
}

std::uint32_t LaunchState::status() const {
  return status_ | (tokens_.empty() ? 0 : VP_NPU_STATUS_TOKEN_READY) |
         (call_ ? VP_NPU_STATUS_CALLING : 0);
}

std::uint32_t LaunchState::pending_interrupts() const {
  return latched_ | (tokens_.empty() ? 0 : VP_NPU_IRQ_TOKEN_READY) | (call_ ? VP_NPU_IRQ_CALL : 0);
}

void LaunchState::end(const std::optional<FaultReport>& fault) {
  last_fault_ = fault;
  status_ = fault ? VP_NPU_STATUS_FAULT : VP_NPU_STATUS_DONE;
  latched_ |= fault ? VP_NPU_IRQ_FAULT : VP_NPU_IRQ_DONE;
  changed.notify(sc_core::SC_ZERO_TIME);
}

void LaunchState::interrupt_processor(Stage why) {
  const bool was_running = std::exchange(stage_, why) == Stage::kRunning;
  call_.reset();
  bark_.cancel();
  changed.notify(sc_core::SC_ZERO_TIME);
  if (!was_running) return;
  for (const auto& cancel : cancels_) cancel();
}

void LaunchState::feed_watchdog() {
  bark_.cancel();
  if (watchdog_time_ != sc_core::SC_ZERO_TIME) bark_.notify(watchdog_time_);
}

}  // namespace vp_npu
