"""Run a command as on a kernel without Landlock: ``python without_landlock.py COMMAND...``.

A seccomp filter makes Landlock's first system call fail as an unknown one does.
"""

import ctypes
import errno
import os
import struct
import sys

_LOAD_NUMBER, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_FAIL_WITH, _ALLOW = 0x00050000, 0x7FFF0000
_CREATE_RULESET = 444
_SET_SECCOMP, _SET_NO_NEW_PRIVS, _MODE_FILTER = 22, 38, 2

if __name__ == "__main__":
    steps = [
        (_LOAD_NUMBER, 0, 0, 0),
        (_JUMP_IF_EQUAL, 0, 1, _CREATE_RULESET),
        (_RETURN, 0, 0, _FAIL_WITH | errno.ENOSYS),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(_SET_NO_NEW_PRIVS, *map(ctypes.c_long, (1, 0, 0, 0))) == 0
    assert prctl(_SET_SECCOMP, ctypes.c_long(_MODE_FILTER), program) == 0
    os.execvp(sys.argv[1], sys.argv[1:])
