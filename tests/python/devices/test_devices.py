import pickle
import threading

import numpy as np
import pytest

import treadle as tr

pytestmark = pytest.mark.every_device


def test_a_device_is_named_by_its_id():
    device = tr.Device.current()
    assert tr.Device(device.id) == device == pickle.loads(pickle.dumps(device))
    assert device != device.id
    assert repr(tr.Device("cpu")) == "Device('cpu')"
    assert tr.Device("cpu") in set(tr.Device.all())


def test_a_missing_device_is_an_error():
    with pytest.raises(tr.DeviceError, match="there is no device 'abacus'"):
        tr.zeros(1, device="abacus")
    with pytest.raises(TypeError, match="not int"):
        tr.zeros(1, device=0)


def test_use_holds_within_its_block_and_thread():
    before, seen = tr.Device.current(), []
    with tr.use("sim:wide"):
        assert tr.zeros(1).device == tr.Device("sim:wide")
        thread = threading.Thread(target=lambda: seen.append(tr.Device.current()))
        thread.start()
        thread.join()
    assert seen == [before]
    assert tr.Device.current() == before


def test_a_block_that_is_left_on_another_thread_harms_nothing():
    scope = tr.use("sim:wide")
    thread = threading.Thread(target=scope.__enter__)
    thread.start()
    thread.join()
    scope.__exit__(None, None, None)
    assert tr.Device.current().id != "sim:wide"


def test_queues_that_share_an_array_are_ordered():
    x = tr.zeros(1000, tr.int32)
    with tr.use(tr.Queue()) as queue:
        assert tr.Queue.current() == queue
        start = queue.record()
        x += 1
        assert queue.record().seconds_since(start) >= 0
    x += 1
    assert np.asarray(x).tolist() == [2] * 1000


def test_a_profile_counts_the_launches_of_its_block():
    x = tr.zeros(1000, tr.int32)
    with tr.Profile() as profile:
        x += 1
        x += 1
    x += 1
    (row,) = profile.rows()
    assert (row.launches, row.bytes) == (2, 2 * 2 * 4000)
    assert row.kernel in profile.table()


def test_a_memory_limit_raises_memory_error():
    device = tr.Device.current()
    device.limit_memory(device.memory_usage().in_use + (1 << 20))
    try:
        with pytest.raises(MemoryError):
            tr.empty(1 << 20)
    finally:
        device.limit_memory(-1)
