"""Waits for what another process does, however slow the machine is."""

import time
from contextlib import contextmanager

import psutil


def eventually(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def has_ended(process):
    """A process shows as a zombie once its first thread has ended, while the others still hold its locks."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True


@contextmanager
def suspended(process):
    """A signal stops a process's threads one by one, so this waits for the last of them."""

    def stopped(thread):
        try:
            return psutil.Process(thread.id).status() == psutil.STATUS_STOPPED
        except psutil.NoSuchProcess:
            return True

    process.suspend()
    try:
        eventually(lambda: all(map(stopped, process.threads())))
        yield
    finally:
        process.resume()
