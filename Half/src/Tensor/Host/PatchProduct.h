// SPDX-License-Identifier: MPL-2.0
// Contracts patches on the CPU without storing them: the product's packing reads them from their frame.

#ifndef HALF_TENSOR_HOST_PATCH_PRODUCT_H
#define HALF_TENSOR_HOST_PATCH_PRODUCT_H

#include "../../Cpu/Contract.h"
#include "../../Cpu/Product/Depthwise.h"
#include "../../Shape/SplitIndices.h"
#include "Factor.h"

namespace Half::HALF_ISA::internal::host {

/// Returns false, having done nothing, if a reshape has cut across the strides.
template <class Out>
bool contractInPlace(ContractionIndices indices, const LaidOut& a, const LaidOut& b, Out* out,
                     const cpu::Workers& workers) {
  Extents inA, inB;
  if (!splitIndices(indices, a.layout(), b.layout())) return false;
  findStrides(a.layout(), indices.a, inA), findStrides(b.layout(), indices.b, inB);
  Contraction shape = indices.strided(inA, inB);
  fold(shape.batch, &ContractionAxis::c);
  if (!acrossDevices() && cpu::suitsDepthwise(shape)) {
    fold(shape.m, &ContractionAxis::c), foldTerms(shape, &ContractionAxis::a);
    cpu::multiplyDepthwise(shape, a.data(), b.data(), out, workers);
  } else {
    cpu::contract(std::move(shape), a.data(), b.data(), out, workers);
  }
  return true;
}

/// Whether the last axis of operand `which` counts whole images, and is that operand's alone and the result's last.
HALF_LAZY inline bool dividesByImages(const ContractionIndices& shape, int which, Index images) {
  return std::any_of(shape.indices.begin(), shape.indices.end(), [&](const TensorIndex& index) {
    const int own = which == 0 ? index.inA : index.inB, other = which == 0 ? index.inB : index.inA;
    return own == (which == 0 ? shape.a : shape.b).size() - 1 && other < 0 && !index.summed() &&
           index.inResult == shape.result.size() - 1 && index.extent % images == 0;
  });
}

/// Calls `visit(indices, framing, offset in the result)` for as many images at a time as keep their frame in the cache.
/// The threads have no say in that, so they cannot change a bit.
HALF_LAZY inline void forEachBand(const ContractionIndices& shape, int which, const Framing& whole,
                                  cpu::Callback<const ContractionIndices&, const Framing&, Index> visit) {
  constexpr Index kFrameElements = Index{1} << 20;
  const Index images = whole.patches.images;
  if (whole.patches.fillsFrame() || !dividesByImages(shape, which, images)) return visit(shape, whole, 0);
  const Index most = cpu::greater(1, kFrameElements / (productOf(whole.patches.frame()) / images));
  const Index each = divideUp(images, divideUp(images, most));
  for (Framing band = whole; band.firstImage < images; band.firstImage += each) {
    band.patches.images = cpu::lesser(each, images - band.firstImage);
    ContractionIndices part = shape;
    const Index extent = part.result.back() / images * band.patches.images;
    part.result.back() = (which == 0 ? part.a : part.b).back() = extent;
    for (TensorIndex& index : part.indices)
      index.extent = index.inResult == part.result.size() - 1 ? extent : index.extent;
    visit(part, band, productOf(shape.result) / images * band.firstImage);
  }
}

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_PATCH_PRODUCT_H
