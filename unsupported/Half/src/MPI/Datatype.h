// SPDX-License-Identifier: MPL-2.0
// The MPI datatype of a half, and checked calls to MPI.

#ifndef HALF_MPI_DATATYPE_H
#define HALF_MPI_DATATYPE_H

#include "../../../../Half/src/Backend/InstructionSet.h"

#include <mpi.h>

#include <stdexcept>
#include <string>

namespace Half {
namespace HALF_ISA::internal::mpi {

/// MPI returns an error only where the program has set MPI_ERRORS_RETURN. By default it aborts.
inline void check(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error(std::string(action) + " failed: " + text);
}

inline void requireRunning() {
  int started = 0, finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  if (started == 0 || finished != 0)
    throw std::logic_error("<unsupported/Half/MPI> works between MPI_Init and MPI_Finalize");
}

inline MPI_Datatype makeDatatype() {
  static MPI_Datatype type;
  const char* const action = "making the MPI datatype of half";
  check(MPI_Type_contiguous(1, MPI_UINT16_T, &type), action);
  check(MPI_Type_commit(&type), action);
  // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, which is the standard's hook for cleaning up.
  const auto release = [](MPI_Comm, int, void*, void*) { return MPI_Type_free(&type); };
  int key = 0;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr), action);
  check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), action);
  check(MPI_Comm_free_keyval(&key), action);
  return type;
}

}  // namespace HALF_ISA::internal::mpi

/// The datatype of one half, for sending, broadcasting, gathering and so on. Do not free it. MPI's own reductions know
/// nothing of half; use `allReduceSum`.
inline MPI_Datatype mpiDatatype() {
  internal::mpi::requireRunning();
  static MPI_Datatype type = internal::mpi::makeDatatype();
  return type;
}

}  // namespace Half

#endif  // HALF_MPI_DATATYPE_H
