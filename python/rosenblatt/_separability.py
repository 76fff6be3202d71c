"""Whether a hyperplane can split the classes."""


def separability() -> None:
    raise NotImplementedError
