#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace vp_npu {

// A whole file, mapped read-only.
class MappedFile {
 public:
  // Throws InputError.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const std::string& path() const { return path_; }
  const std::uint8_t* data() const { return static_cast<const std::uint8_t*>(start_); }
  std::size_t size() const { return size_; }
  std::string_view text() const { return {static_cast<const char*>(start_), size_}; }

  // Takes the pages around these bytes out of the process's resident memory. They stay readable.
  void release_pages(std::size_t offset, std::size_t size_bytes) const;

 private:
  std::string path_;
  void* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace vp_npu
