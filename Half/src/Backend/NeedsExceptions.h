// SPDX-License-Identifier: MPL-2.0
// For the modules that report by throwing. NeedsCompiler.h explains HALF_REFUSED.

#ifndef HALF_BACKEND_NEEDS_EXCEPTIONS_H
#define HALF_BACKEND_NEEDS_EXCEPTIONS_H

#include "NeedsCompiler.h"

#if !defined(HALF_REFUSED) && !defined(__cpp_exceptions)
#define HALF_REFUSED
#error "This part of Half needs exceptions: remove -fno-exceptions, or keep to <Half/Scalar>, Core, Format and Bulk"
#endif

#endif  // HALF_BACKEND_NEEDS_EXCEPTIONS_H
