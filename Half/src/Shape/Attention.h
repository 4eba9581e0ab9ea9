// SPDX-License-Identifier: MPL-2.0
// Attention's extents and operands, and which keys each query sees.

#ifndef HALF_SHAPE_ATTENTION_H
#define HALF_SHAPE_ATTENTION_H

#include "Multiples.h"

#include "../../Scalar"

namespace Half::HALF_ISA::internal {

inline constexpr int kLargestHead = 256;

/// No count of sequences, heads or tokens is larger, so that sums of two fit an int.
inline constexpr int kMostTokens = 1 << 30;

/// A vector of adjacent elements for each token, head and sequence.
template <class T>
struct Heads {
  T* data;
  Index tokenStride, headStride, sequenceStride;

  HALF_FUNC T* at(int sequence, int head, int token) const {
    return data + sequence * sequenceStride + head * headStride + token * tokenStride;
  }
};

/// What is added to the scores. A stride is 0 where the mask is broadcast, and `rows.data` null if there is none.
struct ScoreMask {
  Heads<const half> rows;
  Index keyStride;
};

struct KeyRange {
  int begin, end;
};

struct AttentionShape {
  int sequences, heads, keyHeads, queries, keys, size, valueSize;
  float scale;
  bool causal;
  /// 0 for none.
  int window;
  const int* keyLengths;

  /// The heads that share one head of keys and values.
  HALF_FUNC int group() const { return heads / keyHeads; }

  HALF_FUNC int lengthOf(int sequence) const {
    const int length = keyLengths != nullptr ? keyLengths[sequence] : keys;
    return length < 0 ? 0 : length > keys ? keys : length;
  }

  /// The queries are the last tokens of a sequence that has `length` keys.
  HALF_FUNC KeyRange visibleTo(int query, int length) const {
    if (!causal) return {0, length};
    const int end = query + 1 + (length - queries);
    return {window > 0 && end > window ? end - window : 0, end > 0 ? end : 0};
  }
};

struct AttentionProblem : AttentionShape {
  Heads<const half> q, k, v;
  ScoreMask mask;
  Heads<half> out;
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_ATTENTION_H
