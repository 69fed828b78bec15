"""Errors whose message is one plain sentence for the user: what is wrong, and the mend."""


class EigenwebError(Exception):
    """The base of every error that a page, a JSON answer or the CLI shows as it is."""

    status = 400


class BadInputError(EigenwebError, ValueError):
    """A value or a file that cannot be used."""


class SignInError(EigenwebError):
    """The visitor has not joined a class."""

    status = 401


class TeacherSignInError(EigenwebError):
    """The teacher's sign-in has ended."""

    status = 401


class ForbiddenError(EigenwebError):
    """The visitor may not do this."""

    status = 403


class NotFoundError(EigenwebError):
    """The thing does not exist, or is not the visitor's to see."""

    status = 404


class ConflictError(EigenwebError):
    """A page that was open for a while would overwrite newer work."""

    status = 409


class TooLargeError(BadInputError):
    """Input past a stated limit."""

    status = 413


class UnfitGalleryError(BadInputError):
    """The gallery lacks what a method or a split needs."""

    status = 422


class NoNetworkError(UnfitGalleryError):
    """The files of the network method are not installed."""


class TooManyError(EigenwebError):
    """The visitor must wait before trying again."""

    status = 429


class StorageError(EigenwebError):
    """The data folder cannot be used: it is full, read-only, locked or too new."""

    status = 507


class CancelledError(EigenwebError):
    status = 409

    def __init__(self) -> None:
        super().__init__(
            "The work was cancelled before it finished. Start it again if you need it."
        )
