#include "compiler/checkpoint/mapped_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "models/arch/config/input_error.hpp"
#include "models/arch/units.hpp"

#ifdef VP_NPU_SANITIZE
#include <sanitizer/asan_interface.h>
#endif

namespace vp_npu {
namespace {

// ASan does not know where a mapped file ends within its last page.
void guard_last_page([[maybe_unused]] const MappedFile& file, [[maybe_unused]] bool is_guarded) {
#ifdef VP_NPU_SANITIZE
  const std::size_t rest = round_up(file.size(), ::sysconf(_SC_PAGESIZE)) - file.size();
  const auto mark = is_guarded ? __asan_poison_memory_region : __asan_unpoison_memory_region;
  mark(file.data() + file.size(), rest);
#endif
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) : path_(path.string()) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status {};
  std::string cause;
  if (descriptor < 0 || ::fstat(descriptor, &status) != 0) {
    cause = std::strerror(errno);
  } else if (!S_ISREG(status.st_mode)) {
    cause = "not a regular file";
  } else if (status.st_size > 0) {
    size_ = static_cast<std::size_t>(status.st_size);
    start_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start_ == MAP_FAILED) cause = std::strerror(errno);
  }
  if (descriptor >= 0) ::close(descriptor);
  if (!cause.empty()) {
    throw InputError({path_}, "cannot be read (" + cause + ")",
                     "check the path and the file's permissions");
  }
  guard_last_page(*this, true);
}

MappedFile::~MappedFile() {
  guard_last_page(*this, false);
  if (size_ > 0) ::munmap(start_, size_);
}

void MappedFile::release_pages(std::size_t offset, std::size_t size_bytes) const {
  // A fault also maps the pages beside it, up to a huge page.
  constexpr std::size_t kReach = 2 * kMiB;
  const std::size_t begin = offset / kReach * kReach;
  const std::size_t end = std::min(size_, offset + size_bytes + kReach);
  if (begin < end) ::madvise(static_cast<char*>(start_) + begin, end - begin, MADV_DONTNEED);
}

}  // namespace vp_npu
