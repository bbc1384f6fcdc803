"""Selections, and lists in which object i has i % 4 items of that value."""

from peers import Array, load, median_ms, pyopencl, torch_ms

MIDDLE = 1 << 31


def numpy_half(x: Array) -> float:
    return median_ms(lambda: x[x < MIDDLE])


def numpy_unique_consecutive(x: Array) -> float:
    np = load("numpy")
    keep = np.ones(x.size, bool)

    def run() -> Array:
        np.not_equal(x[1:], x[:-1], out=keep[1:])
        return x[keep]

    return median_ms(run)


def numpy_greater(a: Array, b: Array) -> float:
    return median_ms(lambda: a[a > b])


def numpy_masked(a: Array, mask: Array) -> float:
    return median_ms(lambda: a[mask])


def numpy_lists(objects: Array) -> float:
    np = load("numpy")
    starts = np.zeros(int(objects) + 1, np.int32)

    def run() -> Array:
        counts = np.arange(int(objects), dtype=np.int32) & 3
        np.cumsum(counts, dtype=np.int32, out=starts[1:])
        return np.repeat(counts, counts)

    return median_ms(run)


def torch_greater(a: Array, b: Array) -> float:
    return torch_ms(lambda a, b: a[a > b], a, b)


def torch_masked(a: Array, mask: Array) -> float:
    return torch_ms(lambda a, mask: a[mask], a, mask)


def torch_lists(objects: Array) -> float:
    torch = load("torch")

    def run() -> Array:
        counts = torch.arange(int(objects), dtype=torch.int32, device="cuda") & 3
        return counts.cumsum(0, dtype=torch.int32), counts.repeat_interleave(counts)

    return torch_ms(run)


def pyopencl_half(x: Array) -> float:
    peer = pyopencl()
    values, copy_if = peer.to_device(x), load("pyopencl.algorithm").copy_if
    return peer.median_ms(lambda: copy_if(values, "ary[i] < middle", [("middle", x.dtype.type(MIDDLE))]))


def pyopencl_unique_consecutive(x: Array) -> float:
    peer = pyopencl()
    values, unique = peer.to_device(x), load("pyopencl.algorithm").unique
    return peer.median_ms(lambda: unique(values))


def pyopencl_lists(objects: Array) -> float:
    peer = pyopencl()
    source = """
        void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) {
          for (int j = 0; j < i % 4; ++j) APPEND_items(i % 4);
        }"""
    builder = load("pyopencl.algorithm").ListOfListsBuilder(peer.context, [("items", load("numpy").int32)], source, [])
    return peer.median_ms(lambda: builder(peer.queue, int(objects), allocator=peer.pool))
