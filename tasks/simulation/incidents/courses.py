"""What happens to courses on the learning platform. None of it changes what a student did."""

from dataclasses import dataclass

from stillhere.tasks.simulation.incidents.incident import Exports, Incident


@dataclass(frozen=True)
class CoursesRenamed(Incident):
    """Courses get a new name, made from their code by `pattern`."""

    codes: tuple[str, ...]
    pattern: str = "{}_old"

    def apply(self, exports: Exports, before: Exports) -> None:
        for code in self.codes:
            exports.lms.rename_course(code, self.pattern.format(code), self.on)


@dataclass(frozen=True)
class CourseDeleted(Incident):
    """A finished course is deleted."""

    code: str

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.delete_course(self.code, self.on, before.lms)


@dataclass(frozen=True)
class CourseReset(Incident):
    """A finished course is reset and used again, on the day when the next would have been made."""

    code: str
    next_code: str

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.reset_course(self.code, self.next_code, self.on, before.lms)


@dataclass(frozen=True)
class CourseRestored(Incident):
    """A course goes on in a restored copy. The original is deleted, or hidden under a new name."""

    code: str
    original_kept: bool = False

    def apply(self, exports: Exports, before: Exports) -> None:
        old_code = f"{self.code}_broken"
        exports.lms.copy_course(self.code, old_code, self.on, before.lms)
        if not self.original_kept:
            exports.lms.delete_course(old_code, self.on, before.lms)


@dataclass(frozen=True)
class SiteRebuilt(Incident):
    """Between terms the site is installed afresh. Its old ids go to other people and courses."""

    def apply(self, exports: Exports, before: Exports) -> None:
        exports.lms.rebuild(self.on, before.lms)
