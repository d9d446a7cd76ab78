// The Highway targets that the kernels are compiled for: AVX-512, AVX2, NEON, and plain scalar code
// for every other CPU. Each further target would lengthen the build.
#pragma once

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_SCALAR))
#define HWY_BROKEN_EMU128 1  // makes HWY_SCALAR the fallback with every compiler

#include <hwy/targets.h>
