// A shipped module, on the host.
#include "language.h"

namespace {
#include "hybrid.cu"
}
