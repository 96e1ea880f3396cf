"""The Merkle tree of RFC 6962: appending, and building and checking proofs.

A proof is built in two steps, so that one read fetches all it needs: `*_subtrees` lists the stored hashes, and the
function of the same name builds the result from them.
"""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

from graph_api.errors import ExpectedError

HASH_SIZE = 32
EMPTY_ROOT = sha256().digest()

Subtree = tuple[int, int]
"""`(height, end)`: the perfect subtree over leaves `end - 2**height` to `end - 1`."""

_Span = tuple[int, int]  # a node's first and past-the-last leaf


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


class Frontier:
    """The perfect subtrees that cover a log, largest first: all that appending to it needs."""

    def __init__(self, size: int = 0, packed: bytes = b"") -> None:
        if size < 0 or len(packed) != size.bit_count() * HASH_SIZE:
            raise ValueError(f"{len(packed)} bytes are not the frontier of a log of size {size}")
        self.size = size
        self._hashes = [packed[start : start + HASH_SIZE] for start in range(0, len(packed), HASH_SIZE)]

    @property
    def packed(self) -> bytes:
        return b"".join(self._hashes)

    def root(self) -> bytes:
        return _fold(self._hashes)

    def append(self, leaf_hash: bytes) -> list[bytes]:
        """Returns the hash of each subtree `(height, self.size)` that the leaf completes, indexed by height."""
        completed = [leaf_hash]
        carries = self.size
        while carries & 1:
            completed.append(node_hash(self._hashes.pop(), completed[-1]))
            carries >>= 1
        self._hashes.append(completed[-1])
        self.size += 1
        return completed


def root_subtrees(size: int) -> list[Subtree]:
    return _cover([(0, size)])


def root(size: int, hashes: Mapping[Subtree, bytes]) -> bytes:
    return _span_hash((0, size), hashes)


def inclusion_subtrees(index: int, size: int) -> list[Subtree]:
    return _cover(_inclusion_spans(index, size))


def inclusion_proof(index: int, size: int, hashes: Mapping[Subtree, bytes]) -> list[bytes]:
    return [_span_hash(span, hashes) for span in _inclusion_spans(index, size)]


def consistency_subtrees(old_size: int, size: int) -> list[Subtree]:
    return _cover(_consistency_spans(old_size, size))


def consistency_proof(old_size: int, size: int, hashes: Mapping[Subtree, bytes]) -> list[bytes]:
    return [_span_hash(span, hashes) for span in _consistency_spans(old_size, size)]


def verify_inclusion(leaf_hash: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> None:
    """Raises `ExpectedError` unless the proof puts this leaf at `index` under this root."""
    claim = f"Entry {index} is not proved to be in the log of size {size}"
    spans = _inclusion_spans(index, size)
    _check_shape(claim, proof, len(spans), leaf_hash, root)
    found = leaf_hash
    for (start, _), sibling in zip(spans, proof, strict=True):
        found = node_hash(sibling, found) if start < index else node_hash(found, sibling)
    _check_root(claim, "root", root, found)


def verify_consistency(old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]) -> None:
    """Raises `ExpectedError` unless the proof shows that the log only grew. Every log extends the empty one."""
    claim = f"The log of size {size} is not proved to extend the log of size {old_size}"
    spans = _consistency_spans(old_size, size)
    _check_shape(claim, proof, len(spans), old_root, root)
    if old_size == 0:
        _check_root(claim, "old root", old_root, EMPTY_ROOT)
        if size > 0:
            return
    found_old = found = old_root
    for (start, end), hashed in zip(spans, proof, strict=True):
        if end == old_size:
            found_old = found = hashed
        elif start < old_size:
            found_old, found = node_hash(hashed, found_old), node_hash(hashed, found)
        else:
            found = node_hash(found, hashed)
    _check_root(claim, "old root", old_root, found_old)
    _check_root(claim, "root", root, found)


def _inclusion_spans(index: int, size: int) -> list[_Span]:
    if not 0 <= index < size:
        raise ExpectedError("OUT_OF_RANGE", f"The log of size {size} has no entry {index}.")
    spans, start, end = [], 0, size
    while end - start > 1:
        middle = _split(start, end)
        if index < middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def _consistency_spans(old_size: int, size: int) -> list[_Span]:
    if not 0 <= old_size <= size:
        raise ExpectedError("OUT_OF_RANGE", f"The log of size {size} never had size {old_size}.")
    if old_size in (0, size):
        return []
    # The proof is the path up from the old log's last perfect subtree, which the verifier lacks unless it is the root.
    height, _ = root_subtrees(old_size)[-1]
    start = old_size - (1 << height)
    path = _inclusion_spans(old_size - 1, size)[height:]
    return [(start, old_size), *path] if start else path


def _split(start: int, end: int) -> int:
    return start + (1 << ((end - start - 1).bit_length() - 1))


def _cover(spans: Iterable[_Span]) -> list[Subtree]:
    subtrees = []
    for start, end in spans:
        while start < end:
            height = (end - start).bit_length() - 1
            start += 1 << height
            subtrees.append((height, start))
    return subtrees


def _span_hash(span: _Span, hashes: Mapping[Subtree, bytes]) -> bytes:
    return _fold([hashes[subtree] for subtree in _cover([span])])


def _fold(hashes: Sequence[bytes]) -> bytes:
    if not hashes:
        return EMPTY_ROOT
    folded = hashes[-1]
    for left in reversed(hashes[:-1]):
        folded = node_hash(left, folded)
    return folded


def _check_shape(claim: str, proof: Sequence[bytes], length: int, *given: bytes) -> None:
    if len(proof) != length:
        raise ExpectedError("BAD_PROOF", f"{claim}: expected {length} hashes in the proof, found {len(proof)}.")
    for hashed in (*proof, *given):
        if len(hashed) != HASH_SIZE:
            raise ExpectedError("BAD_PROOF", f"{claim}: expected hashes of {HASH_SIZE} bytes, found {len(hashed)}.")


def _check_root(claim: str, name: str, expected: bytes, found: bytes) -> None:
    if found != expected:
        raise ExpectedError("BAD_PROOF", f"{claim}: expected {name} {expected.hex()}, found {found.hex()}.")
