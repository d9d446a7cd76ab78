/* The freestanding C driver and the register map. Link vp_npu::driver. */
#ifndef VP_NPU_PUBLIC_DRIVER_H
#define VP_NPU_PUBLIC_DRIVER_H

#include "firmware/driver.h"
#include "firmware/generate.h"
#include "firmware/parameter_block.h"
#include "firmware/registers.h"
#include "firmware/stream_format.h"

#endif
