import errno
import gc
import io
import random
import sys

import pytest

from ownwords.storage.compression import COMPRESSORS


class NearlyFullDisk(io.BytesIO):
    def write(self, data):
        if self.tell() + len(data) > 100:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_compressor_that_met_a_full_disk_is_silent_when_collected(monkeypatch, suffix):
    ignored = []
    monkeypatch.setattr(sys, "unraisablehook", ignored.append)
    noise = random.Random(0)
    with pytest.raises(OSError, match="No space"), COMPRESSORS[suffix](NearlyFullDisk()) as stream:
        for _ in range(50):
            stream.write(noise.randbytes(1000))
    del stream
    gc.collect()
    assert not ignored
