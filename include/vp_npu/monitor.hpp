// A checker of the TLM-2.0 base protocol, for between any two sockets. Link vp_npu::models.
#pragma once

#include "models/transport/protocol_monitor.hpp"
