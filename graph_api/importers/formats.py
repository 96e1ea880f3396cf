"""Every format that can be imported. The first importer to recognise a file reads it."""

from graph_api.importers.importer import FileImporter, SetImporter
from graph_api.importers.kernelindex import catalogue, documents, run_page

SET_IMPORTERS: tuple[SetImporter, ...] = ()

FILE_IMPORTERS: tuple[FileImporter, ...] = (
    catalogue.SYNTHETIC_IMPORTER,
    catalogue.IMPORTER,
    run_page.IMPORTER,
    documents.IMPORTER,
)
