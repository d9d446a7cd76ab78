#ifndef FROZEN_FIRMWARE_H
#define FROZEN_FIRMWARE_H

#include <vp_npu/driver.h>

#ifdef __cplusplus
extern "C" {
#endif

struct firmware_stream {
  const char* entry;
  const uint8_t* bytes;
  size_t length;
  uint64_t address;
};

/* Loads prefill and decode, and puts the job's tokens into `tokens`. Returns null, or what failed.
 */
const char* firmware_infer(const struct vp_npu_hooks* hooks, const struct firmware_stream* streams,
                           const struct vp_npu_model* model, struct vp_npu_job job,
                           uint32_t* tokens);

#ifdef __cplusplus
}
#endif

#endif
