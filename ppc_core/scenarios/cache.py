"""Results kept in memory, up to a number of bytes."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ppc_core.limits import MAX_READINGS_BYTES

MOST_READINGS = 4  # of one file, each with other settings
OBJECT_BYTES = 100
SMALLEST_BLOCK = 1000  # bytes; smaller arrays are not worth telling apart


class Weight:
    """Roughly the bytes that a value keeps alive: `blocks` of memory that other values may share, and `loose` ones."""

    def __init__(self, value: object) -> None:
        self.loose = 0
        self.blocks: dict[int, np.ndarray | pa.Buffer] = {}  # holding them keeps their addresses from being reused
        self._add(value, set())

    def _add(self, value: object, seen: set[int]) -> None:
        if id(value) in seen:
            return
        seen.add(id(value))
        if isinstance(value, np.ndarray):
            self._add_array(value)
        elif isinstance(value, pd.DataFrame | pd.Series):
            for block in value._mgr.blocks:  # a column at a time would take long for a wide table
                self._add_array(block.values)
        elif isinstance(value, str | bytes):
            self.loose += len(value)
        else:
            self.loose += OBJECT_BYTES
            named = value if isinstance(value, dict) else getattr(value, "__dict__", {})
            for part in value if isinstance(value, list | tuple) else named.values():
                self._add(part, seen)

    def _add_array(self, array: Any) -> None:
        if isinstance(array, pd.arrays.ArrowExtensionArray):
            for chunk in array.__arrow_array__().chunks:
                for buffer in filter(None, chunk.buffers()):
                    self._add_block(buffer.address, buffer)
        elif isinstance(array, np.ndarray):
            while isinstance(array.base, np.ndarray):
                array = array.base
            self._add_block(id(array), array)
        else:
            self.loose += array.nbytes

    def _add_block(self, address: int, block: np.ndarray | pa.Buffer) -> None:
        if _bytes_of(block) < SMALLEST_BLOCK:
            self.loose += _bytes_of(block)
        else:
            self.blocks[address] = block


def _bytes_of(block: np.ndarray | pa.Buffer) -> int:
    return block.nbytes if isinstance(block, np.ndarray) else block.size


class Total:
    """The bytes of several values. A block that they share, such as the table in each model, counts once."""

    def __init__(self) -> None:
        self.size = 0
        self._holders: Counter[int] = Counter()

    def add(self, weight: Weight) -> int:
        """Gives the bytes that it added."""
        added = weight.loose + sum(_bytes_of(block) for at, block in weight.blocks.items() if at not in self._holders)
        self._holders.update(weight.blocks.keys())
        self.size += added
        return added

    def remove(self, weight: Weight) -> None:
        self.size -= weight.loose
        for address, block in weight.blocks.items():
            self._holders[address] -= 1
            if not self._holders[address]:
                del self._holders[address]
                self.size -= _bytes_of(block)


class Entry(NamedTuple):
    value: Any
    weight: Weight
    size: int  # what it added to the cache
    cheap: bool
    read_from: str  # names the uploads, if it is a reading

    @property
    def cheap_size(self) -> int:
        return self.size if self.cheap else 0


class Cache:
    """Drops the least recently used results beyond a number of bytes.

    Results that are cheap to redo go first while they fill a third of it. Otherwise, in a crowd, bulky replicates
    would push out the fits, and every click would need a new one. For that reason a huge fit has room of its own.

    Readings, the tables and draws read from uploads, have room of their own, and only other readings push them out.
    They bring as much room again for results, since a model that leaves out some rows holds a copy of the rest.
    """

    def __init__(self, capacity: int, readings_capacity: int = MAX_READINGS_BYTES) -> None:
        self.capacity, self.readings_capacity, self.cheap_size = capacity, readings_capacity, 0
        self._all, self._readings = Total(), Total()
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return self._all.size

    @property
    def readings_size(self) -> int:
        return self._readings.size

    def get(self, key: str) -> Entry | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: str, value: object, cheap: bool = False, read_from: str = "") -> None:
        weight = Weight((key, value))
        with self._lock:
            if key in self._entries:
                return
            added = self._all.add(weight)
            if read_from:
                self._readings.add(weight)
                self._make_room_for_reading(read_from)
            self._make_room()
            self._entries[key] = entry = Entry(value, weight, added, cheap, read_from)
            self.cheap_size += entry.cheap_size

    def take_all(self) -> dict[str, Any]:
        """Empties it, and gives the results that are not cheap to redo."""
        with self._lock:
            dear = {key: entry.value for key, entry in self._entries.items() if not entry.cheap}
            self._drop(list(self._entries))
        return dear

    def discard(self, mentioning: str) -> None:
        """Drop the results whose key holds this text."""
        with self._lock:
            self._drop([key for key in self._entries if mentioning in key])

    def keep_readings_of(self, digests: Collection[str]) -> None:
        """Drop the readings of all other uploads, and the results computed from them."""
        with self._lock:
            uploads = {entry.read_from for entry in self._entries.values() if entry.read_from}
        for read_from in uploads:
            if not any(digest in read_from for digest in digests):
                self.discard(read_from)

    def _make_room_for_reading(self, read_from: str) -> None:
        readings = [key for key, entry in self._entries.items() if entry.read_from]
        self._drop([key for key in readings if self._entries[key].read_from == read_from][: 1 - MOST_READINGS])
        for key in readings:
            if key in self._entries and self.readings_size > self.readings_capacity:
                self._drop([key])

    def _make_room(self) -> None:
        if self.size <= self.capacity:
            return
        largest = max((each.size for each in self._entries.values() if not (each.cheap or each.read_from)), default=0)
        room = self.capacity + (largest if largest > self.capacity / 2 else 0)
        while self.size > room + 2 * self.readings_size:
            only_cheap = self.cheap_size > self.capacity / 3
            results = (key for key, old in self._entries.items() if old.cheap_size or not (only_cheap or old.read_from))
            oldest = next(results, None)
            if oldest is None:
                return
            self._drop([oldest])

    def _drop(self, keys: Iterable[str]) -> None:
        for entry in map(self._entries.pop, keys):
            self._all.remove(entry.weight)
            self.cheap_size -= entry.cheap_size
            if entry.read_from:
                self._readings.remove(entry.weight)
