// The ways in which a request can end without a result.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <stop_token>
#include <utility>

namespace warpdial {

/// The request cannot be served: bad input, a compile error, a limit. The message names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The kernel itself failed on the GPU.
class KernelFault : public Error {
 public:
  using Error::Error;
};

/// The kernel is sound, as far as is known, but the tracer cannot follow it.
class Untraceable : public Error {
 public:
  using Error::Error;
};

/// A newer request replaced this one. It is not an Error, so that nobody reports it as a failure.
class Cancelled : public std::exception {};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

inline void throwIfCancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace warpdial
