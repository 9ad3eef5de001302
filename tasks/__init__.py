"""The steps of the pipeline. A package imports only those listed before it.

Foundations:

    base         errors, findings, limits, seeds
    models       the mathematics: arrays in, arrays out
    settings     stillhere.toml
    warehouse    the DuckDB file, its schema and its cache
    context      what every step is given

The way that the data go:

    ingest       staged rows, their validation, and the history
    sources      the readers that fill the staged tables
    core         courses, enrolments, activity and work, whatever their source
    features     what was known of each student on a date
    scoring      engagement, withdrawal and pass or fail
    outreach     whom to contact
    delivery     the published tables and the report

Beside them:

    operations   the record of runs, backups, erasure and retention
    simulation   the simulated university of the demo and the tests
"""
