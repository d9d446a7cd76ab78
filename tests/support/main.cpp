#define CATCH_CONFIG_RUNNER
#include "tests/support/catch.hpp"

// SystemC's library brings `main`, which calls this.
extern "C" int sc_main(int argc, char** argv) {
  return Catch::Session().run(argc, argv);
}
