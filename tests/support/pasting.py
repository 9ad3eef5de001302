"""Doing to a settings file what the comments among the lines of `check` say."""

import re


def pasted(settings, printed):
    lines = settings.splitlines()
    for block in re.findall(r"^# (?:Under|At the) .*?(?=\n\n|\Z)", printed, re.MULTILINE | re.S):
        where, *new = block.splitlines()
        place = 0 if "top of" in where else len(lines)
        if header := re.match(r"# Under (.*):", where):
            place = 1 + [re.sub(r"\s|#.*", "", line) for line in lines].index(header[1])
        for key in re.findall(r"^# In place of your line for (.*):", block, re.MULTILINE):
            lines.remove(next(line for line in lines[place:] if line.startswith(f"{key} =")))
        lines[place:place] = new
    return "\n".join(lines) + "\n"
