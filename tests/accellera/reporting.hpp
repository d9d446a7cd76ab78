// Accellera's examples tell of a partner's mistakes through SystemC's reports.
#pragma once

#include <reporting.h>

#include "tests/support/catch.hpp"

namespace vp_npu::test::transport {

inline void simulate_without_reports() {
  REPORT_SET_ENABLES(false, true, true, true)
  sc_core::sc_report_handler::set_actions(sc_core::SC_FATAL, sc_core::SC_THROW);
  sc_core::sc_start();
  CHECK(sc_core::sc_report_handler::get_count(sc_core::SC_WARNING) == 0);
}

}  // namespace vp_npu::test::transport
