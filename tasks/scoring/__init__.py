"""The models at work: from features to each student's scores, and how good those are."""
