"""Two courses in two terms, drawn with a seed. The truth is kept apart from how it is written."""

import random
from datetime import date, timedelta

import polars as pl

AS_OF = date(2024, 8, 18)
TERMS = {
    "24S1": (date(2024, 2, 19), date(2024, 6, 9)),
    "24S2": (date(2024, 7, 15), date(2024, 11, 3)),
}
COLUMNS = {
    "student_id": "Person",
    "course_id": "Class",
    "status": "State",
    "grade": "Final",
    "enrolled_on": "Joined",
    "withdrawn_on": "Left",
    "result_on": "Graded",
}
STATUSES = {"RE": "enrolled", "WC": "withdrawn", "DD": "dropped", "WL": "waitlisted"}
GRADES = {"A": "pass", "C": "pass", "F": "fail"}
# Of each class's 24.
_FATES = 10 * ["A"] + 4 * ["C"] + 5 * ["F"] + 3 * ["WC"] + ["DD", "WL"]
_CHANCE_OF_A_VISIT = {"A": 0.8, "C": 0.6, "F": 0.2, "WC": 0.4}


def settings(columns=COLUMNS, statuses=STATUSES, grades=GRADES):
    tables = {"columns": columns, "statuses": statuses, "grades": grades}
    return "\n".join(
        [
            'timezone = "UTC"',
            '[sources.lms]\nkind = "events"\npath = "log.csv"\ncolumns = { student_id = "Who" }',
            '[sources.records]\nkind = "registrar"\npath = "records_*.csv"',
            *(
                f'{name}.{key} = "{its}"'
                for name, table in tables.items()
                for key, its in table.items()
            ),
            *(f"[terms.{name}]\nstart = {a}\nend = {b}" for name, (a, b) in TERMS.items()),
            "[matching]\n",
        ]
    )


SETTINGS = settings()


def write(folder):
    """Write the exports, and give the state and result, as of AS_OF, of each who took a course."""
    chance, records, visits, truth = random.Random(7), [], [], {}
    for term, (start, end) in TERMS.items():
        for course in (f"BIO-{term}", f"MATH-{term}"):
            for number, fate in enumerate(chance.sample(_FATES, len(_FATES))):
                student, stayed = f"S{number:02}", fate in GRADES
                joined = start - timedelta(chance.randrange(5, 40))
                so_far = (min(end, AS_OF) - start).days
                days = {"WC": chance.randrange(so_far // 2, so_far), "DD": chance.randrange(5)}.get(
                    fate
                )
                left = None if days is None else start + timedelta(days)
                is_marked = stayed and end < AS_OF
                grade, graded = (fate, end + timedelta(9)) if is_marked else (None, None)
                status = "RE" if stayed else fate
                records.append(
                    (student, course, status, grade, joined, left, graded, left or joined)
                )
                if fate not in ("DD", "WL"):
                    passed = (
                        GRADES[fate] == "pass" if is_marked else False if fate == "WC" else None
                    )
                    truth[course, student] = STATUSES[status], passed
                visits += [
                    (student, course, day)
                    for day in pl.date_range(start, left or min(end, AS_OF), "2d", eager=True)
                    if chance.random() < _CHANCE_OF_A_VISIT.get(fate, 0)
                ]
    headers = [*COLUMNS.values(), "Changed"]
    pl.DataFrame(records, headers, orient="row").write_csv(folder / f"records_{AS_OF}.csv")
    pl.DataFrame(visits, ["Who", "Course", "Date"], orient="row").write_csv(folder / "log.csv")
    return truth
