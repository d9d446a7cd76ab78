// One of each thing that check_symbols.py forbids, and two constants that it must allow.
#include <string>
#include <systemc>
#include <tlm_utils/tlm_quantumkeeper.h>

namespace vp_npu {

int counter = 1;
thread_local int per_thread;
const sc_core::sc_time period(1, sc_core::SC_NS);

const std::string& planted(const std::string& text) {
  static const std::string allowed = text;
  static const int also_allowed = counter;
  static const char* pointer_to_const;
  static std::string remembered;
  remembered = text;
  pointer_to_const = remembered.c_str();
  per_thread += also_allowed;
  sc_core::sc_set_time_resolution(1, sc_core::SC_NS);
  sc_core::sc_report_handler::set_handler(nullptr);
  tlm_utils::tlm_quantumkeeper::set_global_quantum(period);
  sc_core::sc_stop();
  return *pointer_to_const != 0 ? allowed : remembered;
}

}  // namespace vp_npu

int sc_main(int /*argc*/, char** /*argv*/) {
  return 0;
}
