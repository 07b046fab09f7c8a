"""Why a request is turned down. Nothing has been changed when one of these is raised."""


class RefusedError(Exception):
    """Its message is for the marker."""

    status = 422


class NotAllowedError(RefusedError):
    status = 403


class NotFoundError(RefusedError):
    status = 404


class StaleError(RefusedError):
    """What the marker was looking at has changed since."""

    status = 409
