"""Running a site's own query, on its database or on its files, and saving the rows as Parquet."""
