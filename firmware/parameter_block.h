/* The parameter block: what a launch needs besides its stream. It lives in system memory and
 * persists between launches, so that one compiled context serves any prompt at any address.
 * Byte offsets; addresses have 64 bits, the rest 32, all little-endian. */
#ifndef VP_NPU_PARAMETER_BLOCK_H
#define VP_NPU_PARAMETER_BLOCK_H

#include "firmware/registers.h"

enum {
  VP_NPU_PARAM_WEIGHTS = 0,
  VP_NPU_PARAM_ACTIVATIONS = 8,
  VP_NPU_PARAM_FIRST_LAYER = 16,
  VP_NPU_PARAM_LAYERS = 20,
  VP_NPU_PARAM_STEPS = 24, /* decode steps of this launch, at most */
  VP_NPU_PARAM_STOP_COUNT = 40,
  VP_NPU_PARAM_STOP_TOKENS = 44, /* decode ends after the step that writes one of these */
  VP_NPU_MAX_STOP_TOKENS = 8,
  VP_NPU_PARAM_SEQUENCE_INDEX = 76,   /* the sequence of a batch that a prefill takes */
  VP_NPU_PARAM_SRAM_CACHE = 80,       /* its offset, for streams that keep the KV cache in SRAM */
  VP_NPU_PARAM_CALL_TOKENS_DONE = 84, /* the device writes these four for whom it calls */
  VP_NPU_PARAM_CALL_FIRST_LAYER = 88,
  VP_NPU_PARAM_CALL_LAYERS = 92,
  VP_NPU_PARAM_CALL_PART = 96,         /* which of the operators that are placed there it wants */
  VP_NPU_PARAM_DETECTS_LANGUAGE = 100, /* 1: a speech model's prefill chooses among languages */
  VP_NPU_PARAM_ADAPTER = 104,      /* a LoRA adapter's image; 0 for the one that ends the weights */
  VP_NPU_PARAM_ROUTING_SEED = 112, /* unless 0, it chooses the experts in the router's stead */
  VP_NPU_PARAM_SEQUENCE = 128,     /* a record for each sequence; other bytes before are zero */

  /* From the start of a sequence's record */
  VP_NPU_SEQUENCE_KV_CACHE = 0,
  VP_NPU_SEQUENCE_PROMPT = 8,               /* the address of its 32-bit token ids */
  VP_NPU_SEQUENCE_LENGTH = 16,              /* tokens to prefill */
  VP_NPU_SEQUENCE_POSITION = 20,            /* tokens in the cache; the device advances it */
  VP_NPU_SEQUENCE_NEXT_TOKEN = 24,          /* chosen by the device, and not yet in the cache */
  VP_NPU_SEQUENCE_DONE = 28,                /* the device sets it at a stop token, and at the end */
  VP_NPU_SEQUENCE_STOPPING = 32,            /* the device's own */
  VP_NPU_SEQUENCE_INVERSE_TEMPERATURE = 36, /* this and the next are fp32; 0 is greedy */
  VP_NPU_SEQUENCE_TOP_P = 40,
  VP_NPU_SEQUENCE_TOP_K = 44,
  VP_NPU_SEQUENCE_SEED = 48,
  VP_NPU_SEQUENCE_END = 52,         /* the position at which it is done; 0 for none */
  VP_NPU_SEQUENCE_CROSS_CACHE = 56, /* the address of the keys and values of its audio */
  VP_NPU_SEQUENCE_BYTES = 64,

  VP_NPU_PARAM_BYTES = VP_NPU_PARAM_SEQUENCE + VP_NPU_SEQUENCE_BYTES /* with one sequence */
};

#endif
