// A launch between the host and the command processor: its state, the token FIFO, calls, the
// watchdog and the causes of an interrupt.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <systemc>
#include <vector>

#include "models/command_processor/launch_control.hpp"

namespace vp_npu {

class LaunchState : public LaunchControl {
 public:
  // During elaboration, within a module.
  LaunchState();

  LaunchRequest await_doorbell() override;
  bool write_token(std::uint32_t token) override;
  bool call(std::uint32_t service) override;
  sc_core::sc_time set_operating_point(const PowerSetting& setting) override;
  void finish(const std::optional<FaultReport>& fault) override;
  void on_reset(std::function<void()> cancel) override;

  // The host's side. A `watchdog` of zero never barks.
  void ring(const LaunchRequest& request, const sc_core::sc_time& watchdog);
  void stop_with_fault(vp_npu_fault code, std::string detail);
  void reset();
  void resume();
  void acknowledge(std::uint32_t causes);
  std::optional<std::uint32_t> take_token();

  std::uint32_t status() const;
  std::uint32_t pending_interrupts() const;
  const std::deque<std::uint32_t>& tokens() const { return tokens_; }
  std::uint32_t service() const { return call_.value_or(0); }
  // A reset does not clear it.
  const std::optional<FaultReport>& last_fault() const { return last_fault_; }

  sc_core::sc_event changed;
  // Carries out `set_operating_point`. Without it, the clock is fixed.
  std::function<sc_core::sc_time(const PowerSetting&)> power_control;

 private:
  // Of the launch that the command processor has taken.
  enum class Stage : std::uint8_t { kNone, kRunning, kFaulting, kCancelled };

  void end(const std::optional<FaultReport>& fault);
  void interrupt_processor(Stage why);
  template <class Condition>
  bool await_host(Condition is_met);
  void feed_watchdog();

  std::uint32_t status_ = 0;  // BUSY, DONE or FAULT
  std::uint32_t latched_ = 0;
  std::optional<LaunchRequest> rung_;
  Stage stage_ = Stage::kNone;
  std::vector<std::function<void()>> cancels_;
  std::deque<std::uint32_t> tokens_;
  std::optional<std::uint32_t> call_;
  std::uint64_t resumes_ = 0;
  std::optional<FaultReport> last_fault_;
  sc_core::sc_time watchdog_time_;
  sc_core::sc_event bark_;
};

}  // namespace vp_npu
