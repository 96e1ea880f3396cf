"""Names for the demo's synthetic records."""

from graph_api.cli import demo
from graph_api.importers import synthetic_sweep as sweep

BASALT, CINDER, *AURORA = sweep.REVISIONS
LEADER = demo.DISCUSSED_RUN
RETRACTED = sweep.record_of(sweep.CHEAT, 4096, "H100")[0]
SUPERSEDED, UNCONFIRMED = demo.THROTTLED[0], demo.UNCONFIRMED[0]
OPERATION = sweep.implementation_of(BASALT)[1]["spec"]["operation"]["specDigest"]


def run_of(revision, tokens=4096, gpu="B200"):
    return sweep.record_of(revision, tokens, gpu)[0]
