"""Given to students, beside the notebook."""


def seconds(ms):
    return ms / 1000
