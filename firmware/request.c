/* Writes the parameter block. */
#include "firmware/access.h"
#include "firmware/little_endian.h"
#include "firmware/parameter_block.h"

static uint32_t bits_of(float value) {
  const union {
    float value;
    uint32_t bits;
  } both = {value};
  return both.bits;
}

static void encode_sampling(const struct vp_npu_sampling* sampling, uint8_t* record) {
  /* Below this a draw is greedy anyway, and the scaled logits could overflow. */
  const float least = 1e-6F;
  if (!(sampling->temperature > 0)) return;
  vp_npu_write32(record + VP_NPU_SEQUENCE_INVERSE_TEMPERATURE,
                 bits_of(1 / (sampling->temperature < least ? least : sampling->temperature)));
  vp_npu_write32(record + VP_NPU_SEQUENCE_TOP_P,
                 sampling->top_p > 0 ? bits_of(sampling->top_p) : 0);
  vp_npu_write32(record + VP_NPU_SEQUENCE_TOP_K, sampling->top_k);
  vp_npu_write32(record + VP_NPU_SEQUENCE_SEED, sampling->seed);
}

void vp_npu_encode_request(const struct vp_npu_request* request, uint8_t* block) {
  for (size_t i = 0; i < VP_NPU_PARAM_BYTES; ++i) block[i] = 0;
  vp_npu_write64(block + VP_NPU_PARAM_WEIGHTS, request->weights);
  vp_npu_write64(block + VP_NPU_PARAM_ACTIVATIONS, request->activations);
  vp_npu_write32(block + VP_NPU_PARAM_FIRST_LAYER, request->first_layer);
  vp_npu_write32(block + VP_NPU_PARAM_LAYERS, request->layers);
  vp_npu_write32(block + VP_NPU_PARAM_STEPS, request->steps);
  vp_npu_write32(block + VP_NPU_PARAM_SEQUENCE_INDEX, request->sequence);
  vp_npu_write32(block + VP_NPU_PARAM_SRAM_CACHE, request->sram_cache);
  vp_npu_write64(block + VP_NPU_PARAM_ADAPTER, request->adapter);
  vp_npu_write32(block + VP_NPU_PARAM_ROUTING_SEED, request->routing_seed);
  size_t stops = 0;
  for (; stops < request->stop_count && stops < VP_NPU_MAX_STOP_TOKENS; ++stops) {
    vp_npu_write32(block + VP_NPU_PARAM_STOP_TOKENS + 4 * stops, request->stop_tokens[stops]);
  }
  vp_npu_write32(block + VP_NPU_PARAM_STOP_COUNT, (uint32_t)stops);
  uint8_t* sequence = block + VP_NPU_PARAM_SEQUENCE;
  vp_npu_write64(sequence + VP_NPU_SEQUENCE_KV_CACHE, request->kv_cache);
  vp_npu_write64(sequence + VP_NPU_SEQUENCE_PROMPT, request->prompt);
  vp_npu_write32(sequence + VP_NPU_SEQUENCE_LENGTH, request->prompt_tokens);
  vp_npu_write32(sequence + VP_NPU_SEQUENCE_POSITION, request->position);
  vp_npu_write32(sequence + VP_NPU_SEQUENCE_DONE, request->is_idle);
  vp_npu_write32(sequence + VP_NPU_SEQUENCE_END, request->end);
  encode_sampling(&request->sampling, sequence);
}

enum vp_npu_status vp_npu_prepare(struct vp_npu_device* device, uint64_t parameters,
                                  const struct vp_npu_request* request, const uint32_t* prompt) {
  uint8_t bytes[VP_NPU_PARAM_BYTES];
  vp_npu_encode_request(request, bytes);
  enum vp_npu_status status = write_memory(device, parameters, bytes, VP_NPU_PARAM_SEQUENCE);
  if (status != VP_NPU_OK) return status;
  const uint64_t record =
      VP_NPU_PARAM_SEQUENCE + (uint64_t)request->sequence * VP_NPU_SEQUENCE_BYTES;
  status = write_memory(device, parameters + record, bytes + VP_NPU_PARAM_SEQUENCE,
                        VP_NPU_SEQUENCE_BYTES);

  for (size_t done = 0; done < request->prompt_tokens && status == VP_NPU_OK;) {
    const uint64_t address = request->prompt + 4 * (uint64_t)done;
    size_t length = 0;
    for (; done < request->prompt_tokens && length < sizeof bytes; length += 4) {
      vp_npu_write32(bytes + length, prompt[done++]);
    }
    status = write_memory(device, address, bytes, length);
  }
  return status;
}
