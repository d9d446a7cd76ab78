#include "compiler/checkpoint/other_formats.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "compiler/checkpoint/mapped_file.hpp"
#include "models/arch/config/input_error.hpp"
#include "models/arch/config/wording.hpp"

namespace vp_npu {
namespace {

namespace fs = std::filesystem;

std::string first_bytes(const fs::path& path) {
  constexpr std::size_t kEnough = 32;
  std::string bytes(MappedFile(path).text().substr(0, kEnough));
  bytes.resize(kEnough);
  return bytes;
}

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

[[noreturn]] void refuse_export(const fs::path& path, const std::string& format) {
  throw InputError({path.string()}, format + " is not supported",
                   "give the model that it was exported from: a Hugging Face folder, its "
                   "config.json or a GGUF file");
}

}  // namespace

void refuse_placeholder(const fs::path& path) {
  const std::string start = first_bytes(path);
  if (starts_with(start, "version https://git-lfs")) {
    throw InputError({path.string()}, "this is a Git LFS pointer, not the file itself",
                     "run git lfs pull in its folder");
  }
  if (starts_with(start, "<!") || starts_with(start, "<html")) {
    throw InputError({path.string()}, "this is a web page, not the file itself",
                     "download it again, from the link to the raw file");
  }
}

void refuse_other_format(const fs::path& path) {
  const std::string start = first_bytes(path);
  const std::string extension = extension_of(path);
  if (extension == ".onnx" || extension == ".onnx_data" || extension == ".ort") {
    refuse_export(path, "an ONNX model");
  }
  if (extension == ".pte" || start.compare(4, 4, "ET12") == 0) {
    refuse_export(path, "an ExecuTorch program (.pte)");
  }
  // torch.save writes a zip archive or, in older versions, a bare pickle.
  const bool pickled = starts_with(start, "PK") || starts_with(start, "\x80\x02");
  if (extension == ".pt" || extension == ".pth" || (extension == ".bin" && pickled) ||
      starts_with(path.filename().string(), "pytorch_model")) {
    throw InputError({path.string()}, "PyTorch's pickled weights are not supported",
                     "download the model's safetensors, or load it in transformers and call "
                     "save_pretrained; config.json alone gives a timing run");
  }
  if (extension == ".h5" || extension == ".msgpack" || extension == ".tflite") {
    refuse_export(path, "a TensorFlow or Flax model");
  }
  // These have no published signature.
  if (extension == ".bin" || extension == ".dlc" || extension == ".serialized") {
    refuse_export(path, "a QNN context binary, or another runtime's compiled model,");
  }
}

void refuse_other_weights(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    // A trainer leaves its arguments beside the model.
    if (entry.is_regular_file(ignored) && entry.path().filename() != "training_args.bin") {
      files.insert(entry.path());
    }
  }
  for (const fs::path& file : files) {
    if (extension_of(file) == ".gguf") {
      throw InputError({folder.string()}, "the folder's weights are in GGUF",
                       "give the file itself, such as " + file.string());
    }
    if (extension_of(file) == ".safetensors") {
      throw InputError({file.string()},
                       "weights must be model.safetensors, or shards that "
                       "model.safetensors.index.json lists, with config.json beside them",
                       "download the model's whole folder");
    }
  }
  for (const fs::path& file : files) refuse_other_format(file);
}

}  // namespace vp_npu
