"""The events and components that matter, as the report words them.

An event is known by its Description, which is English on every site, or else by its title in
English or French. Any other event is a click like the rest.
"""

from typing import Literal, NamedTuple


class Event(NamedTuple):
    # Moodle's own short name.
    name: str
    # Who does it. Students too may enrol themselves or join a group, but not others.
    by: Literal["anyone", "moodle", "staff", "staff_to_others"]
    # How the description goes on after naming the user.
    deed: str
    titles: tuple[str, ...]


_HAD = r"had their attempt with id '\d+'"

# The first deed that fits wins.
EVENTS = [
    Event("user_graded", "moodle", "updated the grade with id", ("User graded", "Utilisateur évalué")),
    Event(
        "course_module_completion_updated",
        "moodle",
        "updated the completion state|The course module completion|overrode the completion",
        ("Course activity completion updated", "Course module completion updated", "Achèvement d'activité modifié"),
    ),
    Event("notification_sent", "moodle", "sent a notification", ("Notification sent", "Notification envoyée")),
    Event(
        "webservice_function_called",
        "moodle",
        "The web service function",
        ("Web service function called", "Fonction de service web appelée"),
    ),
    Event("course_viewed", "anyone", r"viewed the (section number '\d+' of the )?course with", ("Course viewed", "Cours consulté")),
    Event("course_module_viewed", "anyone", r"viewed the '\w+' activity", ("Course module viewed", "Module de cours consulté")),
    Event("user_list_viewed", "anyone", "viewed the list of users", ("User list viewed", "Liste d'utilisateurs consultée")),
    Event("tour_started", "anyone", "started the tour", ("Tour started", "Visite guidée commencée")),
    Event("tour_ended", "anyone", "ended the tour", ("Tour ended", "Visite guidée terminée")),
    Event(
        "user_enrolment_created",
        "staff_to_others",
        "enrolled the user",
        ("User enrolled in course", "Utilisateur inscrit dans un cours"),
    ),
    Event(
        "user_enrolment_deleted",
        "staff_to_others",
        "unenrolled the user",
        ("User unenrolled from course", "Utilisateur désinscrit d'un cours"),
    ),
    Event("role_assigned", "staff_to_others", "assigned the role", ("Role assigned", "Rôle attribué à un utilisateur")),
    Event("role_unassigned", "staff_to_others", "unassigned the role", ("Role unassigned", "Rôle retiré à un utilisateur")),
    Event(
        "group_member_added",
        "staff_to_others",
        r"added the user with id '\d+' to the group",
        ("Group member added", "Membre ajouté à un groupe"),
    ),
    Event(
        "group_member_removed",
        "staff_to_others",
        r"removed the user with id '\d+' (from|to) the group",
        ("Group member removed", "Membre retiré d'un groupe"),
    ),
    Event("course_updated", "staff", "updated the course with", ("Course updated", "Cours modifié")),
    Event("course_restored", "staff", "restored (the|old)", ("Course restored", "Cours restauré")),
    Event("course_backup_created", "staff", "created a backup", ("Course backup created", "Sauvegarde de cours créée")),
    Event("course_module_created", "staff", r"created the '\w+' activity", ("Course module created", "Module de cours créé")),
    Event("course_module_updated", "staff", r"updated the '\w+' activity", ("Course module updated", "Module de cours modifié")),
    Event("course_module_deleted", "staff", r"deleted the '\w+' activity", ("Course module deleted", "Module de cours supprimé")),
    Event("course_section_updated", "staff", "updated section number", ("Course section updated", "Section de cours modifiée")),
    Event("grading_table_viewed", "staff", "viewed the grading table", ("Grading table viewed", "Tableau d'évaluation consulté")),
    Event("grading_form_viewed", "staff", "viewed the grading form", ("Grading form viewed", "Formulaire d'évaluation consulté")),
    Event("submission_graded", "staff", "graded the submission", ("The submission has been graded.",)),
    Event("grade_report_viewed", "staff", "viewed the grader report", ("Grader report viewed", "Rapport de l'évaluateur consulté")),
    Event("report_viewed", "staff", "viewed the (live )?log report", ("Log report viewed", "Live log report viewed", "Journal consulté")),
    Event("attempt_preview_started", "staff", f"{_HAD} previewed", ("Quiz attempt preview started",)),
    Event("edit_page_viewed", "staff", "viewed the edit page for the quiz", ("Quiz edit page viewed",)),
    Event("user_loggedinas", "staff", "logged in as the user", ("User logged in as another user",)),
]  # fmt: skip

# For each kind of activity: how descriptions name it, and its components' titles.
KINDS = {
    "quiz": ("quiz", ("Quiz", "Test")),
    "assignment": (
        "assign|assignment|workshop|turnitintooltwo",
        (
            *("Assignment", "File submissions", "Online text submissions", "Submission comments"),
            *("Devoir", "Remises de fichiers", "Remises de textes en ligne"),
            *("Workshop", "Atelier", "Turnitin Assignment 2"),
        ),
    ),
    "forum": (
        "forum|chat|wiki|glossary|data",
        ("Forum", "Chat", "Wiki", "Glossary", "Glossaire", "Database", "Base de données"),
    ),
    "content": (
        "resource|page|url|book|folder|lesson|scorm|hvp|h5pactivity",
        (
            *("File", "Page", "URL", "Book", "Folder", "Lesson", "SCORM package", "H5P"),
            *("Fichier", "Livre", "Dossier", "Leçon", "Paquetage SCORM"),
        ),
    ),
}
