"""The steps of the pipeline, one sub-package a stage."""
