// The clauses of the contract. Each throws if the subject breaks it.
#pragma once

#include "platform/contract/subject.hpp"

namespace vp_npu::contract {

void check_protocol(const Subject& subject);
void check_socket(const Subject& subject);  // a part of the protocol clause
void check_faults(const Subject& subject);
void check_values(const Subject& subject);
void check_time_without_data(const Subject& subject);
void check_determinism(const Subject& subject);
void check_monotonic_time(const Subject& subject);
void check_cost_formulas(const Subject& subject);
void check_inference(const Subject& subject);

}  // namespace vp_npu::contract
