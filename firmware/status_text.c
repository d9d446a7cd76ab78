#include "firmware/driver.h"

const char* vp_npu_status_text(enum vp_npu_status status) {
  switch (status) {
    case VP_NPU_OK:
      return "all is well";
    case VP_NPU_NO_DEVICE:
      return "the registers are not an NPU's";
    case VP_NPU_BAD_STREAM:
      return "the stream is damaged";
    case VP_NPU_WRONG_HARDWARE:
      return "it needs more cores, SRAM, weight cache or DMA engines than this hardware has";
    case VP_NPU_NO_SUCH_ENTRY:
      return "the stream has no such entry point";
    case VP_NPU_MEMORY_ERROR:
      return "system memory refused a write";
    case VP_NPU_BUSY:
      return "a launch is running, or its fault has not been collected";
    case VP_NPU_FAULTED:
      return "the NPU faulted";
    case VP_NPU_CANCELLED:
      return "a reset ended the launch";
    case VP_NPU_NO_MODEL:
      return "no model is loaded";
    case VP_NPU_NO_GPU:
      return "layers are to run on a GPU, but there is none, or no stream for it";
    case VP_NPU_GPU_FAULTED:
      return "the GPU faulted";
    case VP_NPU_CONTEXT_FULL:
      return "the tokens do not fit the model's context";
    case VP_NPU_BAD_REQUEST:
      return "the prompt or the sampling does not suit the model";
    case VP_NPU_NO_HOST_EXECUTOR:
      return "operators are to run on the host, but it has no executor, or no stream for it";
    case VP_NPU_HOST_FAULTED:
      return "the host's executor faulted";
    case VP_NPU_BAD_ADAPTER:
      return "an adapter's address must be a multiple of 64, and not 0";
    case VP_NPU_STALE_CACHE:
      return "another adapter filled the KV cache; prefill it again from position 0";
  }
  return "unknown status";
}
