"""The exceptions that Panga raises."""


class PangaError(Exception):
    """Panga cannot do what it was asked to. The message names the cause."""


class NoBehaviourError(PangaError):
    """The input does not show the behaviour that is to be kept."""


class SubmissionError(PangaError):
    """Slurm did not start the workers, or they have all ended before the run."""
