"""What the report knows of each student, and the forms in which the browser is given it."""

from stillhere.tasks.delivery.report.students.load import Students, load

__all__ = ["Students", "load"]
