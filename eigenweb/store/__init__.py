"""The only code that touches the database: one SQLite file in the data folder."""
