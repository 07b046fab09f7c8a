"""nbgrader's options that affect marks or files: each is followed, or refused by name."""

from collections.abc import Sequence

from nbgrader import preprocessors
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from traitlets import import_item
from traitlets.config import Configurable
from traitlets.config.loader import LazyConfigValue

from autograder.course import CONFIG_NAME, Course, quiet_log
from autograder.errors import CourseError

OUTDATED_SECTIONS = ("NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp")
HOOKS = ("pre_convert_hook", "post_convert_hook")
UNFOLLOWED = {
    Autograde: (
        *HOOKS,
        "sanitize_preprocessors",
        "autograde_preprocessors",
        "exporter_class",
        "create_student",
    ),
    GenerateFeedback: (*HOOKS, "preprocessors", "exporter_class"),
    preprocessors.Execute: (
        *("enabled", "timeout_func", "extra_arguments", "kernel_manager_class", "kernel_name"),
        *("force_raise_errors",),
        *(name for name in preprocessors.Execute.class_trait_names() if name.startswith("on_")),
    ),
    preprocessors.OverwriteCells: ("enabled",),
    preprocessors.SaveAutoGrades: ("enabled",),
    preprocessors.AssignLatePenalties: ("enabled",),
}


def _plain(value: object) -> object:
    """A list of preprocessors may give each as a class or by its name."""
    if isinstance(value, list):
        return [import_item(v) if isinstance(v, str) and v.startswith("nb") else v for v in value]
    return "" if value in ("python", "python3") else value


def _setter(course: Course, kind: type[Configurable], option: str) -> str | None:
    """The section of the configuration that sets the option, perhaps a base class's."""
    sections = reversed(kind.section_names())
    return next((name for name in sections if option in course.config.get(name, ())), None)


def _refuse_outdated(course: Course) -> None:
    """nbgrader still reads these. Following one now would move a gradebook that is in use."""
    renamed = {name: name for name in CourseDirectory.class_trait_names(config=True)}
    for section in ("NbGrader", *OUTDATED_SECTIONS):
        for option in course.config.get(section, ()):
            if new := (renamed | {"course_directory": "root"}).get(option):
                raise CourseError(
                    f"{CONFIG_NAME} sets c.{section}.{option}, an outdated name that probbook "
                    f"does not read. Write c.CourseDirectory.{new}."
                )
    for option in course.config.get("BaseNbConvertApp", ()):
        raise CourseError(
            f"{CONFIG_NAME} sets c.BaseNbConvertApp.{option}, an outdated name that probbook does "
            f"not read. Write c.BaseConverter.{option}."
        )


def refuse_unfollowed_options(course: Course) -> None:
    _refuse_outdated(course)
    for kind, options in UNFOLLOWED.items():
        for option in options:
            if section := _setter(course, kind, option):
                value, usual = course.config[section][option], getattr(kind(), option)
                value = value.get_value(usual) if isinstance(value, LazyConfigValue) else value
                if _plain(value) != _plain(usual):
                    raise CourseError(
                        f"{CONFIG_NAME} sets c.{section}.{option}, which probbook cannot follow. "
                        "Its marks or files would differ from nbgrader's. Remove that line, or "
                        "grade this course with nbgrader."
                    )


def set_permissions(course: Course, assignment: str, students: Sequence[str]) -> None:
    """Follow `groupshared` and `permissions`, where the course sets them."""
    for kind, folder in ((Autograde, course.autograded), (GenerateFeedback, course.feedback)):
        if course.layout.groupshared or _setter(course, kind, "permissions"):
            converter = kind(course.layout, config=course.config, log=quiet_log())
            for student in students:
                if folder(assignment, student).is_dir():
                    converter.set_permissions(assignment, student)
