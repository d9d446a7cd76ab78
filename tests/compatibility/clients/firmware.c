/* A client of the C driver and the registers. */
#include "firmware.h"

static void keep_token(void* user, uint32_t job, uint32_t token) {
  (void)job;
  uint32_t** next = user;
  *(*next)++ = token;
}

const char* firmware_infer(const struct vp_npu_hooks* hooks, const struct firmware_stream* streams,
                           const struct vp_npu_model* model, struct vp_npu_job job,
                           uint32_t* tokens) {
  if (hooks->read_register(hooks->context, VP_NPU_REG_ID) != VP_NPU_ID_VALUE) return "no NPU";
  struct vp_npu_device npu;
  enum vp_npu_status status = vp_npu_open(&npu, hooks);
  for (int phase = 0; phase < 2 && status == VP_NPU_OK; ++phase) {
    const struct firmware_stream* stream = &streams[phase];
    struct vp_npu_program program;
    status =
        vp_npu_load(&npu, stream->bytes, stream->length, stream->address, stream->entry, &program);
  }
  const struct vp_npu_events events = {.user = &tokens, .token = keep_token};
  if (status == VP_NPU_OK) status = vp_npu_infer(&npu, model, &job, &events);
  if (status != VP_NPU_OK) return vp_npu_status_text(status);

  if (vp_npu_read_counter(&npu, VP_NPU_REG_TOKENS) != job.n_predict) return "a wrong token count";
  vp_npu_unload(&npu);
  const uint32_t state = hooks->read_register(hooks->context, VP_NPU_REG_STATUS);
  return state & VP_NPU_STATUS_MODEL_LOADED ? "the model stayed" : NULL;
}
