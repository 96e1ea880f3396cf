"""The driver, the statements, and how the log and files are stored."""
