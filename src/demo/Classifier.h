// SPDX-License-Identifier: MPL-2.0
// A nearest-neighbour classifier in plain Eigen tensor expressions, for any scalar on any device.

#ifndef HALF_DEMO_CLASSIFIER_H
#define HALF_DEMO_CLASSIFIER_H

#include <Half/Tensor>

#include "Search.h"
#include "common/Owned.h"

#include <memory>

namespace demo {

using common::Owned;

template <class T, class Device>
class Classifier final : public Search {
 public:
  /// Searches the first `count` of the images. Each is a column.
  Classifier(const Device& device, const Images& train, Index count)
      : device_(device),
        pixels_(train.pixelsEach),
        count_(count),
        train_(scaled(train.pixels.data(), count)),
        offsets_(device, count) {
    offsets_->device(device_) = train_->square().sum(Eigen::array<Index, 1>{0}) * T(0.5F);
  }

  /// The nearest image t to a query q has the highest score q.t - |t|^2 / 2.
  Matches nearest(const std::uint8_t* queries, Index count) override {
    const Eigen::array<Eigen::IndexPair<Index>, 1> overPixels = {Eigen::IndexPair<Index>(0, 0)};
    const Eigen::array<Index, 2> column = {count_, 1}, perQuery = {1, count};
    Owned<T, 2> batch = scaled(queries, count), scores(device_, count_, count);
    Owned<Index, 1> best(device_, count);
    Owned<T, 1> highest(device_, count);
    scores->device(device_) = train_->contract(*batch, overPixels) - offsets_->reshape(column).broadcast(perQuery);
    best->device(device_) = scores->argmax(0);
    highest->device(device_) = scores->template maximum<Eigen::array<Index, 1>, Eigen::PropagateNumbers>({0});

    // A copy to ordinary host memory returns only when it is done.
    std::vector<Index> found(count);
    std::vector<T> foundScores(count);
    device_.memcpyDeviceToHost(found.data(), best->data(), count * sizeof(Index));
    device_.memcpyDeviceToHost(foundScores.data(), highest->data(), count * sizeof(T));
    return {found, std::vector<float>(foundScores.begin(), foundScores.end())};
  }

 private:
  Owned<T, 2> scaled(const std::uint8_t* images, Index count) const {
    Owned<std::uint8_t, 2> bytes(device_, pixels_, count);
    device_.memcpyHostToDevice(bytes->data(), images, bytes->size());
    Owned<T, 2> values(device_, pixels_, count);
    values->device(device_) = bytes->template cast<T>() / T(255);
    return values;
  }

  const Device& device_;
  Index pixels_, count_;
  Owned<T, 2> train_;
  Owned<T, 1> offsets_;
};

/// Defined in Peer.cpp. Eigen's own contraction is slow to compile, so each scalar gets a file, and with that a core.
template <class T, class Device>
std::unique_ptr<Search> peerSearch(const Device& device, const Images& train, Index count);

template <class Device>
std::unique_ptr<Search> makeSearch(const Device& device, Scalar scalar, const Images& train, Index count) {
  if (scalar == Scalar::Half) return std::make_unique<Classifier<Half::half, Device>>(device, train, count);
  return scalar == Scalar::Float ? peerSearch<float>(device, train, count)
                                 : peerSearch<Eigen::half>(device, train, count);
}

}  // namespace demo

#endif  // HALF_DEMO_CLASSIFIER_H
