from contextlib import suppress


def fill(folder):
    """Takes all the space that is left on its disk. Returns the file to delete."""
    with (filler := folder / "filler").open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**16))
    return filler
