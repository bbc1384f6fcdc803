#pragma once

namespace treadle::python {

/// False once the interpreter has begun to shut down. Any thread may ask, with or without the GIL.
bool is_python_running();

}  // namespace treadle::python
