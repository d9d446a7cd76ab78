// A Device's requests as the driver's jobs. Bad input is an InputError, and a fault a DeviceError.
#pragma once

#include <string>
#include <vector>

#include "platform/runtime/device/resident_model.hpp"

namespace vp_npu {

// `name` stands for the request in messages.
void check_request(const InferenceRequest& request, const std::string& name,
                   const ResidentModel& model);

// These two run as firmware. The first goes on with the model's conversation, if it has one.
InferenceResult run_request(const InferenceRequest& request, ResidentModel& model, Board& board);
std::vector<InferenceResult> run_queue(const std::vector<InferenceRequest>& requests,
                                       ResidentModel& model, Board& board);

std::string queued_name(std::size_t index);

}  // namespace vp_npu
