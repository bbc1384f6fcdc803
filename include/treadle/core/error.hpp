#pragma once

#include <stdexcept>

namespace treadle {

/// The base of all that Treadle throws. A failed call leaves its arguments unchanged and the library usable.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A wrong dtype, a wrong number or kind of arguments, or traced code that breaks the language's rules.
struct TypeError : Error {
  using Error::Error;
};

/// An argument of the right type whose value, shape or device does not fit.
struct ValueError : Error {
  using Error::Error;
};

/// An index or axis out of range.
struct IndexError : Error {
  using Error::Error;
};

/// C code that does not compile.
struct CompileError : Error {
  using Error::Error;
};

/// The device has too little memory.
struct MemoryError : Error {
  using Error::Error;
};

/// A device, driver, compiler or device feature is missing, or a kernel failed while running.
struct DeviceError : Error {
  using Error::Error;
};

/// A file that cannot be read or written, or is malformed.
struct FileError : Error {
  using Error::Error;
};

}  // namespace treadle
