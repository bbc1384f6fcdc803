import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import treadle as tr
from treadle.random import Generator


@pytest.mark.every_device
def test_philox_agrees_with_numpy():
    # NumPy steps its counter before the first block.
    expected = np.random.Philox(key=[7, 9], counter=[0, 0, 3, 0]).random_raw(11)
    generator = Generator(9 << 32 | 7, engine="philox4x64", subsequence=3, position=1)
    assert np.array_equal(generator.integers(2**64, size=11, dtype=np.uint64), expected)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("random", ()),
        ("uniform", (-2, 5)),
        ("integers", (-3, 40)),
        ("standard_normal", ()),
        ("normal", (3, 0.5)),
        ("standard_gamma", (0.4,)),
        ("gamma", (3, 2)),
        ("vonmises", (3, 2)),
    ],
)
def test_distributions_are_those_of_numpy(name, arguments):
    ours = np.asarray(getattr(Generator(1), name)(*arguments, size=(200, 100)))
    theirs = getattr(np.random.default_rng(1), name)(*arguments, size=(200, 100))
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    below = [np.searchsorted(np.sort(sample, None), theirs, "right") / sample.size for sample in (ours, theirs)]
    assert np.abs(below[0] - below[1]).max() < 0.02


def test_outputs_and_bounds():
    out = tr.zeros(6)
    assert Generator(1).random(out=out) is out
    assert np.array_equal(out, Generator(1).random(6))
    assert Generator(1).random().shape == ()
    assert set(Generator(1).integers(2, size=100, endpoint=True).tolist()) == {0, 1, 2}


def test_states_survive_pickles_copies_and_text():
    generator = Generator(device=tr.Device.current())
    generator.random(5)
    twins = [pickle.loads(pickle.dumps(generator)), copy.copy(generator), Generator.restore(generator.save())]
    twins.append(eval(repr(generator)))
    expected = generator.random(4).tolist()
    assert [twin.random(4).tolist() for twin in twins] == [expected] * 4
    assert tr.random.default_rng(generator) is generator


def test_a_short_draw_begins_a_long_one_bit_for_bit():
    whole = Generator(1).normal(size=100).tolist()
    assert all(Generator(1).normal(size=size).tolist() == whole[:size] for size in range(100))


def test_a_pickle_of_version_1_opens():
    pickled = b"ctreadle.random\nGenerator\n)\x81(Vtreadle.random 1 ranlux2 7 2 9 87ced622\nNtb."
    assert repr(pickle.loads(pickled)) == "Generator(7, engine='ranlux2', subsequence=2, position=9)"


def test_parameters_broadcast_as_in_numpy():
    loc, scale = np.array([[10], [-20]]), [1.0, 0.0, 3.0]
    values = Generator(1).normal(tr.asarray(loc), scale)
    assert np.allclose(values, loc + scale * np.asarray(Generator(1).standard_normal((2, 3))), 1e-14, 1e-14)
    assert set(Generator(1).integers(2, size=50, dtype=bool).tolist()) == {False, True}


def test_a_kernel_indexes_a_stream_without_storing_it():
    @tr.kernel
    def last_row(out, stream):
        out[tr.index()] = stream[-1, stream.shape[1] - 1 - tr.index()]

    # This one would take eight terabytes.
    stream, out = Generator(2).streams.random((10**6, 10**6)), tr.empty(6)
    last_row.over(6)(out, stream)
    assert np.array_equal(out, Generator(2, position=(10**12 - 6) // 2).random(6)[::-1])


def test_threads_never_get_the_same_values():
    generator = Generator(1)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(lambda _: generator.random(10).tolist(), range(100)))
    assert sorted(np.ravel(parts)) == sorted(Generator(1).random(1000).tolist())


@pytest.mark.every_device
def test_streams_are_sources_and_are_called_in_kernels():
    @tr.kernel
    def reverse(out, stream):
        out[tr.index()] = stream(out.size - 1 - tr.index())

    drawing, streaming, out = Generator(2), Generator(2), tr.empty(101, np.float32)
    for low in (0, 1):
        expected = np.asarray(drawing.uniform(low, 3, 101, dtype=np.float32))
        stream = streaming.streams.uniform(low, 3, 101, dtype=np.float32)
        assert np.array_equal(tr.evaluate(stream), expected)
        reverse.over(101)(out, stream)
        assert np.array_equal(out, expected[::-1])


def test_a_function_follows_the_stream_that_it_captures():
    streams = Generator(3).streams
    stream = streams.random(9)
    twice = tr.Source(9, lambda i: 2 * stream(i))
    for stream in (streams.random(9), streams.integers(100, size=9), streams.integers(5, size=9)):
        assert np.array_equal(tr.evaluate(twice), 2 * np.asarray(tr.evaluate(stream)))


def test_a_host_array_is_permuted_on_the_generators_device():
    assert Generator(device="sim").permutation(np.empty(0, np.int32)).device == tr.Device("sim")


def test_shuffles_agree():
    order, table = np.asarray(Generator(4).permutation(20)), np.arange(40).reshape(2, 20)
    assert sorted(order) == list(range(20)) != order.tolist()
    assert np.array_equal(Generator(4).permutation(table, axis=1), table[:, order])
    array = tr.asarray(table)
    Generator(4).shuffle(array, axis=-1)
    assert np.array_equal(array, table[:, order])


@pytest.mark.parametrize(
    ("error", "text", "action"),
    [
        (ValueError, "seed", lambda rng: Generator(-1)),
        (TypeError, "seed", lambda rng: Generator([1, 2])),
        (TypeError, "seed", lambda rng: Generator(np.arange(2))),
        (TypeError, "device", lambda rng: Generator(device=3)),
        (ValueError, "low = 5 to high = 5 is empty", lambda rng: rng.integers(5, 5)),
        (ValueError, "high = 300 does not fit uint8", lambda rng: rng.integers(300, dtype=np.uint8)),
        (TypeError, "^permutation: `x`", lambda rng: rng.permutation(2.5)),
        (TypeError, "^shuffle: an axis", lambda rng: rng.shuffle(tr.empty(3), axis=0.5)),
        (ValueError, "other device", lambda rng: rng.normal(tr.empty(1, device="sim"), out=tr.empty(1, device="cpu"))),
        (ValueError, "philox4x32", lambda rng: Generator(engine="pcg")),
        (ValueError, "not the state", lambda rng: Generator.restore("")),
        (ValueError, "low = 2", lambda rng: rng.uniform(2, 1)),
        (TypeError, "loc", lambda rng: rng.normal("1")),
        (TypeError, "scale", lambda rng: rng.normal(0, [1j])),
        (ValueError, "'loc': .2,., 'scale': .3,.", lambda rng: rng.normal([1, 2], [1, 2, 3])),
        (ValueError, "kappa", lambda rng: rng.vonmises(0, [1, 2], size=3)),
        (ValueError, "damaged", lambda rng: Generator.restore(rng.save()[:-1] + "\ud800")),
        (TypeError, "high", lambda rng: rng.uniform(0, 1j)),
        (TypeError, "high", lambda rng: rng.integers(0, 2.5)),
        (ValueError, "high", lambda rng: rng.integers(2**70)),
        (ValueError, "negative", lambda rng: rng.random(-1)),
        (ValueError, "size", lambda rng: rng.random(3, out=tr.empty(4))),
        (TypeError, "dtype", lambda rng: rng.random(dtype=np.float32, out=tr.empty(4))),
        (TypeError, "output", lambda rng: rng.shuffle(np.arange(3))),
        (IndexError, "axis", lambda rng: rng.permutation([1, 2], axis=1)),
        (TypeError, "out", lambda rng: rng.streams.random(out=tr.empty(4))),
        (TypeError, "kernel", lambda rng: Generator().streams.random(3)(0)),
    ],
)
def test_errors_name_their_cause_and_use_nothing_up(error, text, action):
    rng = Generator(1)
    with pytest.raises(error, match=text):
        action(rng)
    assert rng.position == 0
