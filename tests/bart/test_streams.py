import itertools

import pytest
import torch

from endorsum.bart.cpu.streams import run_streams


def test_an_error_stops_the_other_stream_and_the_threads_are_restored():
    def failing():
        yield
        raise ZeroDivisionError

    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    with pytest.raises(ZeroDivisionError):
        run_streams([itertools.repeat(None), failing()])
    assert torch.get_num_threads() == 2
    torch.set_num_threads(threads)
