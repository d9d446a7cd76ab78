// ASan clears the marks of the frames that an exception leaves, if it knows the stack's bounds.
// SystemC 2.3.4 tells it wrong ones, and the stale marks then pass for overflows. This clears them.
#include <cerrno>
#include <cstdint>
#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <unwind.h>

namespace {

constexpr std::uintptr_t kMainStackBytes = 8 << 20;
constexpr std::uintptr_t kThreadStackBytes = 256 << 10;

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" _Unwind_Reason_Code __gxx_personality_v0(int version, _Unwind_Action actions,
                                                    std::uint64_t kind,
                                                    _Unwind_Exception* exception,
                                                    _Unwind_Context* context) {
  static const auto usual =
      reinterpret_cast<decltype(&__gxx_personality_v0)>(dlsym(RTLD_NEXT, "__gxx_personality_v0"));
  if ((actions & _UA_SEARCH_PHASE) != 0) {
    void* here = __builtin_frame_address(0);
    // The program's arguments lie at the top of the main stack.
    const std::uintptr_t above = reinterpret_cast<std::uintptr_t>(program_invocation_name) -
                                 reinterpret_cast<std::uintptr_t>(here);
    __asan_unpoison_memory_region(here, above < kMainStackBytes ? above : kThreadStackBytes);
  }
  return usual(version, actions, kind, exception, context);
}
