// SPDX-License-Identifier: MPL-2.0
// A team is a run of adjacent threads that work on one line. These functions combine their states in a fixed order,
// at any warp width. Every thread of the block must call them.

#ifndef HALF_GPU_TEAMS_H
#define HALF_GPU_TEAMS_H

#include "Pack.h"

namespace Half::HALF_ISA::internal::gpu {

HALF_KERNEL_FUNC int laneIndex() { return threadIndex() % warpWidth(); }

template <class T>
HALF_KERNEL_FUNC T valueOfLane(const T& value, int lane) {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  HALF_UNROLL
  for (std::uint32_t& word : words) word = wordOfLane(word, lane);
  T result;
  __builtin_memcpy(static_cast<void*>(&result), words, sizeof(T));
  return result;
}

/// Gives every member the team's state. A team is a power of two within a warp, or else whole warps.
template <class Reducer>
HALF_KERNEL_FUNC typename Reducer::State mergeTeam(typename Reducer::State state, int teamSize) {
  HALF_UNROLL
  for (int distance = 1; distance < warpWidth(); distance *= 2) {
    if (distance < teamSize) Reducer::merge(state, valueOfLane(state, laneIndex() ^ distance));
  }
  if (teamSize <= warpWidth()) return state;

  HALF_SHARED typename Reducer::State ofWarp[32];
  const int warp = threadIndex() / warpWidth(), warps = teamSize / warpWidth();
  if (laneIndex() == 0) ofWarp[warp] = state;
  syncBlock();
  const int first = teamSize == blockThreads() ? 0 : warp - warp % warps;
  state = ofWarp[first];
  HALF_NO_UNROLL
  for (int other = 1; other < warps; ++other) Reducer::merge(state, ofWarp[first + other]);
  return state;
}

/// Returns `carry` merged with the states of the members before this one, then merges the whole team into `carry`.
/// The team is a power of two within a warp.
template <class Reducer>
HALF_KERNEL_FUNC typename Reducer::State scanTeam(typename Reducer::State state, int teamSize,
                                                  typename Reducer::State& carry) {
  const int member = laneIndex() & (teamSize - 1);
  if (member == 0) Reducer::merge(state, carry);
  HALF_UNROLL
  for (int distance = 1; distance < warpWidth(); distance *= 2) {
    if (distance >= teamSize) continue;
    const auto earlier = valueOfLane(state, greater(laneIndex() - distance, 0));
    if (member >= distance) Reducer::merge(state, earlier);
  }
  const auto previous = valueOfLane(state, greater(laneIndex() - 1, 0));
  const auto before = member == 0 ? carry : previous;
  carry = valueOfLane(state, laneIndex() | (teamSize - 1));
  return before;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_TEAMS_H
