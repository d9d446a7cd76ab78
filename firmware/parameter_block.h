/* The parameter block: what a launch needs besides its stream. It lives in system memory and
 * persists between launches, so that one compiled context serves any prompt at any address.
 * Byte offsets; addresses have 64 bits, the rest 32, all little-endian. */
#ifndef VP_NPU_PARAMETER_BLOCK_H
#define VP_NPU_PARAMETER_BLOCK_H

enum {
  VP_NPU_PARAM_WEIGHTS = 0,
  VP_NPU_PARAM_ACTIVATIONS = 8,
  VP_NPU_PARAM_FIRST_LAYER = 16,
  VP_NPU_PARAM_LAYERS = 20,
  VP_NPU_PARAM_STEPS = 24,               /* decode steps of this launch, at most */
  VP_NPU_PARAM_INVERSE_TEMPERATURE = 28, /* this and the next are fp32 */
  VP_NPU_PARAM_TOP_P = 32,
  VP_NPU_PARAM_SEED = 36,
  VP_NPU_PARAM_STOP_COUNT = 40,
  VP_NPU_PARAM_STOP_TOKENS = 44, /* decode ends after the step that writes one of these */
  VP_NPU_MAX_STOP_TOKENS = 8,
  VP_NPU_PARAM_SEQUENCE_INDEX = 76, /* the sequence of a batch that a prefill takes */
  VP_NPU_PARAM_SEQUENCE = 128,      /* a record for each sequence; other bytes before are zero */

  /* From the start of a sequence's record */
  VP_NPU_SEQUENCE_KV_CACHE = 0,
  VP_NPU_SEQUENCE_PROMPT = 8,      /* the address of its 32-bit token ids */
  VP_NPU_SEQUENCE_LENGTH = 16,     /* tokens to prefill */
  VP_NPU_SEQUENCE_POSITION = 20,   /* tokens in the cache; the device advances it */
  VP_NPU_SEQUENCE_NEXT_TOKEN = 24, /* chosen by the device, and not yet in the cache */
  VP_NPU_SEQUENCE_DONE = 28,       /* the device sets it at a stop token */
  VP_NPU_SEQUENCE_STOPPING = 32,   /* the device's own */
  VP_NPU_SEQUENCE_BYTES = 64,

  VP_NPU_TOKEN_BITS = 24, /* of a word in the token FIFO; its sequence is in the rest */

  VP_NPU_PARAM_BYTES = VP_NPU_PARAM_SEQUENCE + VP_NPU_SEQUENCE_BYTES /* with one sequence */
};

#endif
