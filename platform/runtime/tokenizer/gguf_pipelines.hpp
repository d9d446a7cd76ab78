// A GGUF file only names its tokenizer's stages. This is what the names stand for.
#pragma once

#include <string>

namespace vp_npu {
class GgufFile;
}

namespace vp_npu::tokenizing {

struct GgufPipeline {
  std::string stages;  // a tokenizer.json with normalizer, pre_tokenizer, decoder and model options
  bool sentencepiece;
  bool adds_bos;  // unless the file says
};

GgufPipeline read_gguf_pipeline(const GgufFile& file);

}  // namespace vp_npu::tokenizing
