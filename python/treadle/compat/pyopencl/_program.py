"""Programs."""

import os
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import treadle as tr
from treadle import _core

from ._constants import program_build_info, program_info, status_code
from ._context import Context
from ._devices import Device
from ._errors import LogicError, RuntimeError, require_instance
from ._info import HasInfo, answer
from ._kernel import Kernel

__all__ = ["Program"]

# The standard's build statuses.
_SUCCESS, _NONE, _ERROR = 0, -1, -2
_SPIRV = (b"\x07\x23\x02\x03", b"\x03\x02\x23\x07")

Options: TypeAlias = str | bytes | Sequence[str | bytes] | None


def options_of(options: Options) -> list[str]:
    """One command line, as PyOpenCL makes it, so that an item may hold several options, or a part of one."""
    items = [options] if isinstance(options, str | bytes) else list(options or ())
    items.append(os.environ.get("PYOPENCL_BUILD_OPTIONS", ""))
    return [" ".join(item.decode() if isinstance(item, bytes) else item for item in items).strip()]


class Program(HasInfo):
    """OpenCL C. Once it is built, its kernels are its attributes."""

    _questions = program_info

    def __init__(self, context: Context, source: str | bytes, binaries: object = None) -> None:
        require_instance(context, Context, "Program")
        if binaries is not None or (isinstance(source, bytes) and source.startswith(_SPIRV)):
            what = "binaries and SPIR-V are not covered; give the source, whose builds Treadle keeps on disk"
            raise LogicError(what, status_code.INVALID_BINARY, "Program")
        self._context = context
        self._source = source.decode() if isinstance(source, bytes) else source
        require_instance(self._source, str, "Program")
        self._options: list[str] = []
        self._status, self._log = _NONE, ""
        self._signatures: dict[str, _core.KernelSignature] = {}
        self._kernels: dict[str, _core.UntypedKernel] = {}

    @property
    def context(self) -> Context:
        """The one that it was made with."""
        return self._context

    @property
    def source(self) -> str:
        """Its text."""
        return self._source

    @property
    def devices(self) -> list[Device]:
        """Those of its context."""
        return self._context.devices

    @property
    def num_devices(self) -> int:
        """The length of `devices`."""
        return self._context.num_devices

    @property
    def num_kernels(self) -> int:
        """How many kernels it has, once it is built."""
        return len(self._built_signatures())

    @property
    def kernel_names(self) -> str:
        """With semicolons between them."""
        return ";".join(self._built_signatures())

    def build(
        self,
        options: Options = None,
        devices: Sequence[Device] | None = None,
        cache_dir: str | None = None,
    ) -> "Program":
        """Checks the program with the device's compiler, and returns it. A kernel is compiled at its first call.

        PYOPENCL_BUILD_OPTIONS adds to the options. Builds go to Treadle's cache, whatever `cache_dir` is.
        """
        self._options = options_of(options)
        self._status, self._log, self._kernels = _ERROR, "", {}
        try:
            self._signatures = {kernel.name: kernel for kernel in _core.kernel_signatures(self._source, self._options)}
            self._check()
        except (tr.CompileError, tr.DeviceError, ValueError) as error:
            self._log = str(error)
            is_option = isinstance(error, ValueError)
            code = status_code.INVALID_BUILD_OPTIONS if is_option else status_code.BUILD_PROGRAM_FAILURE
            raise RuntimeError(self._log, code, "clBuildProgram") from None
        self._status = _SUCCESS
        return self

    def get_build_info(self, device: Device, param: int) -> Any:
        """The STATUS, OPTIONS or LOG of the last build. The log holds only errors."""
        answers = SimpleNamespace(status=self._status, options=" ".join(self._options), log=self._log)
        return answer(answers, program_build_info, param)

    def all_kernels(self) -> list[Kernel]:
        """In the order of the text."""
        return [Kernel(self, name) for name in self._built_signatures()]

    def __getattr__(self, name: str) -> Kernel:
        if "_status" not in vars(self):
            raise AttributeError(name)
        try:
            return Kernel(self, name)
        except LogicError as error:
            is_uncovered = name in ("binaries", "binary_sizes", "compile", "int_ptr")
            raise AttributeError(f"Program.{name} is not covered" if is_uncovered else error.what) from None

    def _check(self) -> None:
        """A kernel's code depends on its groups, so this compiles an empty one, with which the compiler reads all."""
        text = self._source + "\n\n__kernel void treadle_build(void) {}"
        probe = _core.UntypedKernel(text, self._options, _core.kernel_signatures(text, self._options)[-1])
        with tr.use(self._context._device):
            probe.run(1, 1, (), (), True)

    def _built_signatures(self) -> dict[str, _core.KernelSignature]:
        if self._status != _SUCCESS:
            raise LogicError(
                "the program is not built; call build()", status_code.INVALID_PROGRAM_EXECUTABLE, "Program"
            )
        return self._signatures

    def _kernel(self, name: str) -> tuple[_core.KernelSignature, _core.UntypedKernel]:
        """Kernels of one name share what has been compiled."""
        signature = self._built_signatures().get(name)
        if signature is None:
            what = f"the program has no kernel {name!r}; it has {', '.join(self._signatures) or 'none'}"
            raise LogicError(what, status_code.INVALID_KERNEL_NAME, "Kernel")
        if name not in self._kernels:
            self._kernels[name] = _core.UntypedKernel(self._source, self._options, signature)
        return signature, self._kernels[name]
