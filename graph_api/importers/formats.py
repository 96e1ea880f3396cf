"""Every format that can be imported. The first importer to recognise a file reads it."""

from graph_api.importers.importer import FileImporter, SetImporter
from graph_api.importers.kernelindex import catalogue, documents, run_page
from graph_api.importers.native import (
    cutlass,
    google_benchmark,
    liger,
    nsight_compute,
    pytest_benchmark,
    sol_leaderboard,
)
from graph_api.importers.native.kernelbench import results
from graph_api.importers.native.nvbench import csv_output, json_output
from graph_api.importers.native.tables import generic
from graph_api.importers.native.traces import sets

TABLE_IMPORTER = generic.IMPORTER
# These are read as any other table if the user names their columns.
TOOL_TABLE_IMPORTERS = (cutlass.IMPORTER, nsight_compute.IMPORTER, csv_output.IMPORTER)

SET_IMPORTERS: tuple[SetImporter, ...] = (results.IMPORTER, sol_leaderboard.IMPORTER, sets.IMPORTER)

FILE_IMPORTERS: tuple[FileImporter, ...] = (
    catalogue.SYNTHETIC_IMPORTER,
    catalogue.IMPORTER,
    run_page.IMPORTER,
    documents.IMPORTER,
    pytest_benchmark.IMPORTER,
    google_benchmark.IMPORTER,
    json_output.IMPORTER,
    liger.IMPORTER,
    *TOOL_TABLE_IMPORTERS,
    TABLE_IMPORTER,
)
