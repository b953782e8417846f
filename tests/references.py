"""The course's reference answers, for testing them against independent authorities."""

import functools

from autograder.course.model import Course
from autograder.course.variants import reference_script
from cpsy_check.running.calling import staff_function


@functools.cache
def course():
    return Course()


@functools.cache
def reference(assignment, name):
    return staff_function(reference_script(course().assignment(assignment), name), name)
