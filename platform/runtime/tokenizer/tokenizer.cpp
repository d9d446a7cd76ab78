#include "platform/runtime/tokenizer/tokenizer.hpp"
