"""Errors that a user can act on. The command line prints them without a traceback."""


class EndorsumError(Exception):
    """Base of every error whose message says what is wrong and what to do."""


class SettingError(EndorsumError, ValueError):
    """A setting is unknown, has the wrong type or is out of range."""


class InputError(EndorsumError, ValueError):
    """The input, or one record of it, cannot be read."""


class ModelError(EndorsumError):
    """A model cannot be found or loaded."""


class OutputError(EndorsumError):
    """The output folder cannot be used."""


class StorageError(EndorsumError):
    """A disk or a bucket refuses a request, or does not answer."""


class ClusterError(EndorsumError):
    """Ray cannot place the work, or its workers keep dying."""
