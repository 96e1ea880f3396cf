"""Every format that can be imported. The first importer to recognise a file reads it."""

from graph_api.importers.importer import FileImporter, SetImporter
from graph_api.importers.kernelindex import catalogue, documents, run_page
from graph_api.importers.native import liger, nvbench, sol_leaderboard, table
from graph_api.importers.native.kernelbench import results
from graph_api.importers.native.traces import sets

TABLE_IMPORTER = table.IMPORTER

SET_IMPORTERS: tuple[SetImporter, ...] = (results.IMPORTER, sol_leaderboard.IMPORTER, sets.IMPORTER)

FILE_IMPORTERS: tuple[FileImporter, ...] = (
    catalogue.SYNTHETIC_IMPORTER,
    catalogue.IMPORTER,
    run_page.IMPORTER,
    documents.IMPORTER,
    nvbench.IMPORTER,
    liger.IMPORTER,
    TABLE_IMPORTER,
)
