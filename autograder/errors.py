class StaffError(Exception):
    """Something for staff to mend: an argument, a setting, a master or a checks file. Shown without a traceback."""
