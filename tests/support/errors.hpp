#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string>

#include "treadle/core/error.hpp"

namespace treadle::test {

/// Succeeds if `action` throws an `Expected` whose message holds each of `parts`.
template <class Expected>
testing::AssertionResult throws(const std::function<void()>& action, std::initializer_list<std::string> parts) {
  try {
    action();
  } catch (const Expected& error) {
    const std::string message = error.what();
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos) {
        return testing::AssertionFailure() << "no \"" << part << "\" in: " << message;
      }
    }
    return testing::AssertionSuccess();
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "an error of another type: " << error.what();
  }
  return testing::AssertionFailure() << "no error";
}

}  // namespace treadle::test

/// EXPECT_ERROR(TypeError, x + y, "float32", "Box") checks the type of an error and parts of its message.
#define EXPECT_ERROR(Type, statement, ...) \
  EXPECT_TRUE(treadle::test::throws<treadle::Type>([&] { statement; }, {__VA_ARGS__}))
