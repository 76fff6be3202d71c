"""The steps of a run, as the textbook tabulates them."""


def trace() -> None:
    raise NotImplementedError
